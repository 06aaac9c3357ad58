import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import { refresh, signedOut, type Tokens } from './oauth';

const credentialsSchema = z.object({
  url: z.string(),
  accessToken: z.string(),
  expiresAt: z.number(),
  refreshToken: z.string().optional(),
});
export type Credentials = Tokens & { url: string };

const file = () =>
  join(
    process.env.XDG_CONFIG_HOME || join(homedir(), '.config'),
    'breakglass',
    'credentials.json',
  );

/** A file that cannot be read is no sign-in, and the next one replaces it. */
export async function readCredentials(): Promise<Credentials | undefined> {
  return readFile(file(), 'utf8')
    .then(text => credentialsSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}

export async function writeCredentials(
  credentials: Credentials,
): Promise<void> {
  const draft = `${file()}.${process.pid}`;
  await mkdir(dirname(draft), { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify(credentials), { mode: 0o600 });
  await rename(draft, file());
}

export async function forgetCredentials(): Promise<void> {
  await rm(file(), { force: true });
}

const isFresh = ({ expiresAt }: Tokens) => expiresAt - Date.now() > 60_000;

/** Read each time, since a long session outlasts its token and another command may have renewed that. */
export async function accessTokenFor(url: string): Promise<string> {
  async function current(): Promise<Credentials> {
    const credentials = await readCredentials();
    if (credentials?.url !== url) throw signedOut(url);
    return credentials;
  }
  const first = await current();
  if (isFresh(first)) return first.accessToken;

  // A refresh token works once, so two commands must not both use it.
  const release = await lock(file(), {
    retries: { retries: 60, minTimeout: 100, maxTimeout: 500 },
    onCompromised: () => {},
  });
  try {
    const latest = await current();
    if (isFresh(latest)) return latest.accessToken;
    if (!latest.refreshToken) throw signedOut(url);
    const tokens = await refresh(url, latest.refreshToken);
    await writeCredentials({ url, ...tokens });
    return tokens.accessToken;
  } finally {
    await release().catch(() => {});
  }
}
