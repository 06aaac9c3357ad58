// Everything goes in as text, never as markup.
import {
  describeTerms,
  type Act,
} from '@tower/plugin-breakglass-common/internal';
import type { Asked } from './asked';

const wording: Record<Act, { title: string; lead: string; button: string }> = {
  request: {
    title: 'Confirm your request',
    lead: 'You ask for a shell on these terms. Someone else must approve it.',
    button: 'Sign in to request',
  },
  approve: {
    title: 'Approve a session',
    lead: 'You let the requester open a shell on these terms.',
    button: 'Sign in to approve',
  },
  'break-glass': {
    title: 'Break the glass',
    lead: 'You open a shell on these terms alone, with no second person.',
    button: 'Sign in to break the glass',
  },
};

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  textContent: string,
  className = '',
) {
  return Object.assign(document.createElement(tag), { textContent, className });
}

function show(title: string, kind: string, ...content: HTMLElement[]): void {
  const main = document.querySelector('main')!;
  document.title = title;
  main.className = kind;
  main.replaceChildren(element('h1', title), ...content);
}

export function showNotice(
  title: string,
  text: string,
  ...more: HTMLElement[]
): void {
  const notice = element('p', text);
  notice.role = 'alert';
  show(title, '', notice, ...more);
}

interface WaysOn {
  retry?(): void;
  back?: URL;
  /** The portal is still open behind this window. */
  closes: boolean;
}

export function showFailure(
  why: string,
  { retry, back, closes }: WaysOn,
): void {
  const ways: HTMLElement[] = [];
  if (retry)
    ways.push(
      Object.assign(element('button', 'Try again'), { onclick: retry }),
    );
  if (back)
    ways.push(
      Object.assign(element('a', 'Back to the portal', 'back'), {
        href: back.href,
        onclick: () => {
          if (closes) window.close();
        },
      }),
    );
  showNotice('Nothing was signed', why, ...ways);
}

/** The portal opened this window, so it can swap the terms, or uncover the button, just under a click. */
function delayClicks(button: HTMLButtonElement): void {
  let timer: number | undefined;
  const rest = () => {
    button.disabled = true;
    window.clearTimeout(timer);
    timer = window.setTimeout(() => (button.disabled = document.hidden), 2000);
  };
  window.addEventListener('focus', rest);
  document.addEventListener('visibilitychange', rest);
  rest();
}

export function showTerms(
  { statement: { act, terms }, reason }: Asked,
  onConfirm: () => void,
): void {
  const { title, lead, button } = wording[act];
  const row = (name: string, text: string, className?: string) => [
    element('dt', name),
    element('dd', text, className),
  ];
  const [reasonName, reasonText] = row('Reason', reason, 'reason');
  // It may scroll.
  reasonText.tabIndex = 0;

  const list = element('dl', '');
  list.append(
    ...row('Requester', terms.requester),
    ...row('Cluster', terms.cluster),
    ...row('Namespace', terms.namespace),
    ...row('Target', `${terms.pod}, container ${terms.container}`),
    ...(terms.image ? row('Image', terms.image) : []),
    ...(terms.workload
      ? row(
          'Or else',
          `Its replacement in ${terms.workload}, with the same container and image.`,
        )
      : []),
    ...(terms.replaces
      ? row('Replaces', `The requester's session ${terms.replaces}`)
      : []),
    ...describeTerms(terms).flatMap(({ topic, text, opens }) =>
      row(topic, text, opens ? 'opens' : ''),
    ),
    ...row('Length', `${terms.minutes} minutes, and one extension of up to 15`),
    reasonName,
    reasonText,
    ...row('Session', terms.session, 'quiet'),
  );
  const confirm = element('button', button);
  // The second click of a double click would begin a second sign-in.
  confirm.addEventListener('click', ({ detail }) => detail < 2 && onConfirm());
  delayClicks(confirm);
  show(
    title,
    act,
    element('p', lead),
    list,
    confirm,
    element(
      'p',
      'Your sign-in counts for these terms only. If they are not what you expected, close this page and tell an admin.',
      'quiet',
    ),
  );
}
