import { readAsked, type Asked } from './asked';
import { loadConfig, type PageConfig } from './config';
import { handOver, portalPage } from './handOver';
import {
  beginSignIn,
  finishSignIn,
  isReturning,
  takePending,
  whyFailed,
} from './signIn';
import { showFailure, showNotice, showTerms } from './view';

/** The ways on from a failure depend on how much was known by then. */
function failWith(config?: PageConfig, asked?: Asked) {
  return (error: unknown) =>
    showFailure(whyFailed(error), {
      back: config && portalPage(config, asked),
      closes: Boolean(asked?.popup && window.opener),
      retry: config && asked && (() => offer(config, asked)),
    });
}

function offer(config: PageConfig, asked: Asked): void {
  showTerms(asked, () =>
    beginSignIn(config, asked).catch(failWith(config, asked)),
  );
}

async function finish(config: PageConfig, address: URL): Promise<void> {
  window.history.replaceState(null, '', address.pathname);
  const pending = takePending();
  await finishSignIn(config, pending, address).then(
    token => {
      showNotice('Signed', 'Returning to the portal…');
      handOver(config, pending.asked, token);
    },
    failWith(config, pending.asked),
  );
}

async function main(): Promise<void> {
  // The host should send frame-ancestors too, but a static host may be unable to.
  if (window.top !== window.self)
    throw new Error('This page does not work inside another.');
  // Read once: the window's opener can change the fragment while the terms are on show.
  const address = new URL(window.location.href);
  const config = await loadConfig();
  try {
    if (isReturning(address)) await finish(config, address);
    else offer(config, readAsked(address.hash));
  } catch (error) {
    failWith(config)(error);
  }
}

main().catch(failWith());
