import {
  describeTerms,
  isSensitive,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import { iso, type Clock } from '../clock';
import type { Webhook } from '../settings';
import { signedPost } from '../signedPost';
import { wordingOf, type Channel, type Message } from './messages';

interface WebhookDeps {
  webhook: Webhook;
  appUrl: string;
  clock: Clock;
}

export function webhookChannel({
  webhook: { format, ...receiver },
  appUrl,
  clock,
}: WebhookDeps): Channel {
  return async message => {
    const { title, text, path, severity } = wordingOf(message);
    const words = {
      title,
      text,
      severity,
      link: `${appUrl.replace(/\/+$/, '')}${path}`,
    };
    const body = JSON.stringify(
      format === 'slack'
        ? forSlack(words, termLinesOf(message))
        : { ...words, ...factsOf(message) },
    );
    await signedPost(receiver, {
      id: message.id,
      at: clock(),
      contentType: 'application/json',
      body,
    });
  };
}

function factsOf({ at, event, subject }: Message) {
  if (!subject)
    return { type: event.type, timestamp: iso(at), ...event.details };
  const { requester, entityRef, cluster, namespace, pod, reason, incidentUrl } =
    subject;
  return {
    type: event.type,
    timestamp: iso(at),
    actor: event.actor,
    note: event.details?.note,
    verdict: event.details?.verdict,
    session: {
      id: event.sessionId,
      requester,
      entityRef,
      cluster,
      namespace,
      pod,
      ...termsOf(subject),
      sensitive: isSensitive(subject),
      via: subject.via,
      replaces: subject.replaces,
      added: subject.added,
      reason,
      incidentUrl,
    },
  };
}

/** For whoever is asked, or alarmed: the pod, and each term that opens anything. */
function termLinesOf({ event, subject }: Message): string | undefined {
  if (!subject || !['request', 'attest', 'alarm'].includes(event.type))
    return undefined;
  const opened = describeTerms(termsOf(subject)).filter(({ opens }) => opens);
  return [
    `Target: ${subject.pod}.`,
    ...opened.map(({ topic, text }) => `${topic}: ${text}`),
  ].join('\n');
}

/** A user's words go only in a plain_text block, which Slack neither formats nor searches for mentions. */
function forSlack(
  { title, text, link }: { title: string; text: string; link: string },
  terms?: string,
) {
  const escape = (words: string) =>
    words
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;');
  // A section holds 3,000 characters, and a cut must not split one or an entity.
  const fit = (words: string) =>
    words.slice(0, 3000).replace(/&\w*$|\p{Surrogate}$/u, '');
  const headline = `<${link}|${escape(title)}>`;
  return {
    text: headline,
    blocks: [
      {
        type: 'section',
        text: { type: 'mrkdwn', text: headline, verbatim: true },
      },
      ...(terms ? [text, terms] : [text]).map(words => ({
        type: 'section',
        text: { type: 'plain_text', text: fit(escape(words)), emoji: false },
      })),
    ],
  };
}
