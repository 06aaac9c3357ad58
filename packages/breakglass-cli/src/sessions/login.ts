import {
  displayName,
  messageOf,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { createInterface } from 'node:readline/promises';
import { say } from '../output';
import { openBrowser } from '../portal/browser';
import { personIn } from '../portal/connect';
import {
  forgetCredentials,
  readCredentials,
  writeCredentials,
} from '../portal/credentials';
import { revoke, signIn } from '../portal/oauth';
import { portalUrlOf } from '../portal/reach';

export function loginCommand(): Command {
  return new Command('login')
    .description(
      'sign in to a portal, through the browser. In a script, BREAKGLASS_URL and BREAKGLASS_TOKEN stand in for this',
    )
    .argument('[url]', "the portal's backend (default: the last one)")
    .option('--no-browser', 'only print the address to open')
    .action(async (typed: string | undefined, flags: { browser: boolean }) => {
      const earlier = await readCredentials();
      const given = typed ?? process.env.BREAKGLASS_URL ?? earlier?.url;
      if (!given) throw new Error('Say which portal: breakglass login URL');
      const url = portalUrlOf(given);
      const tokens = await signIn(url, async (address, signal) => {
        say(`Sign in at ${address}`);
        if (flags.browser) await openBrowser(address);
        return askForAddress(signal);
      });
      await writeCredentials({ url, ...tokens });
      if (earlier?.refreshToken)
        await revoke(earlier.url, earlier.refreshToken).catch(() => {});
      const person = displayName(personIn(tokens.accessToken) ?? '');
      say(`You are signed in to ${url} as ${person}.`);
    });
}

/** Over ssh, the browser cannot reach this machine's loopback. */
async function askForAddress(signal: AbortSignal): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  say(
    'If the browser is on another machine, paste here the address on which it ends.',
  );
  const lines = createInterface({ input: process.stdin, terminal: false });
  return lines
    .question('', { signal })
    .catch(() => undefined)
    .finally(() => lines.close());
}

export function logoutCommand(): Command {
  return new Command('logout')
    .description("sign out, and have the portal forget this machine's sign-in")
    .action(async () => {
      const credentials = await readCredentials();
      await forgetCredentials();
      if (credentials?.refreshToken)
        await revoke(credentials.url, credentials.refreshToken).catch(error => {
          throw new Error(
            `The sign-in is gone from this machine, but the portal could not revoke it. ${messageOf(error)}`,
          );
        });
      say(credentials ? 'You are signed out.' : 'You were not signed in.');
    });
}
