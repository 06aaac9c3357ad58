// From what people type to what the portal calls it.
import {
  openStates,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { connect, type Portal } from '../portal/connect';

export const shortId = ({ id }: Pick<Session, 'id'>) => id.slice(0, 8);

export const isWholeId = (text: string) =>
  /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

export const sessionHelp = "a session's id, or the start of it";

export async function ownSessions(
  { client, me }: Portal,
  state?: typeof openStates,
): Promise<Session[]> {
  const requester = await me();
  const query = { requester, state: state && [...state] };
  return (await client.sessions(query)).items;
}

/** The start of an id is looked for among one's own recent sessions. */
export async function findSession(
  portal: Portal,
  text: string,
): Promise<Session> {
  const start = text.toLowerCase();
  if (isWholeId(start)) return portal.client.session(start);
  const found = (await ownSessions(portal)).filter(
    ({ id }) => start.length >= 4 && id.startsWith(start),
  );
  if (found.length === 1) return found[0];
  throw new Error(
    `${found.length > 1 ? 'More than one' : 'None'} of your sessions has an id that begins with "${text}". List them with: breakglass sessions`,
  );
}

/** What an argument or an option of this name could be. `first` is the command's first argument. */
export async function namesFor(
  what: string,
  first?: string,
): Promise<string[]> {
  const portal = await connect();
  if (what.startsWith('session'))
    return (await ownSessions(portal, openStates)).map(shortId);
  if (what.startsWith('component'))
    return (await ownSessions(portal)).map(({ entityRef }) =>
      entityRef.replace(/^component:(default\/)?/, ''),
    );
  if (!first || !['env', 'cluster', 'pod', 'container'].includes(what))
    return [];
  const { environments } = await portal.client.targets(first);
  return environments.flatMap(({ environment, cluster, pods }) => {
    if (what === 'env') return environment;
    if (what === 'cluster') return cluster;
    const named = what === 'pod' ? pods : pods.flatMap(pod => pod.containers);
    return named.map(({ name }) => name);
  });
}
