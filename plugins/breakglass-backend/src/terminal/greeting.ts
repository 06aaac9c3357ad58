import {
  describeTerms,
  type TermDescription,
  type TerminalSize,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import type { Greetings } from '../cluster/channel';

const red = (text: string) => `\x1b[1;31m${text}\x1b[0m`;
const bold = (text: string) => `\x1b[1m${text}\x1b[0m`;
const topicWidth = 11;

interface Greeted extends Terms {
  namespace: string;
  pod: string;
  container: string;
  terminalSize: TerminalSize;
}

/** The first thing in the terminal. It holds Kubernetes names, host names and our own words, never free text. */
export function greetings(session: Greeted): Greetings {
  const terms = describeTerms(session);
  const closed = terms.map(term =>
    term.topic === 'Processes'
      ? { ...term, text: closedText(session), hint: undefined }
      : term,
  );
  return {
    greeting: greeting(session, terms),
    greetingIfClosed: greeting(session, closed),
  };
}

function closedText({ processControl }: Terms): string {
  return `The shell has process ${processControl ? 'control' : 'access'}, but cannot read the app's environment or files.`;
}

function greeting(session: Greeted, terms: TermDescription[]): string {
  const width = Math.min(session.terminalSize.cols, 120) - 1;
  const intro = `Recorded session on ${session.namespace}/${session.pod}, container ${session.container}. All that you type and see is kept. The shell is not root, and ${session.processControl ? 'its scratch space is' : 'is read-only but for'} $TMPDIR.`;
  const lines = [
    ...wrap(intro, width).map(line => line.replace('Recorded session', red)),
    '',
    ...terms.flatMap(({ topic, text, hint = '' }) =>
      wrap(`${text} ${hint}`, width - topicWidth).map(
        (line, index) =>
          (index === 0
            ? bold(topic.padEnd(topicWidth))
            : ' '.repeat(topicWidth)) + line,
      ),
    ),
    '',
  ];
  return lines.map(line => `${line}\r\n`).join('');
}

/** Between words, and never inside "Ask for volume access", which is what a reader looks for. */
function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.match(
    /Ask for (\w+ (access|control)|downloads)|\S+/g,
  ) ?? []) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + 1 + word.length <= width)
      lines[last] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}
