import {
  BreakglassError,
  type SearchHit,
} from '@tower/plugin-breakglass-common/internal';
import { setImmediate } from 'node:timers/promises';
import { iso, seconds } from '../clock';
import type { SessionRecord } from '../sessions/record';
import type { Scope, SearchIndex } from './SearchIndex';
import { passageLength, Query } from './tokens';

const mostCandidates = 200_000;

export interface Search extends Scope {
  q: string;
  /** Of these sessions, those whose recordings the searcher could play. */
  playable(sessionIds: string[]): Promise<SessionRecord[]>;
}

/** A hit's place in the index: its passage, then its line. A passage has fewer lines than characters. */
const serialOf = (passage: number, line: number) =>
  passage * passageLength + line;

/**
 * Reads on until the page is full. A short page with a cursor would tell that a recording
 * which the searcher may not open has a match, and so let them guess a secret letter by letter.
 */
export async function search(
  index: SearchIndex,
  { q, playable, ...scope }: Search,
  beforeSerial: number | undefined,
  limit: number,
): Promise<(SearchHit & { serial: number })[]> {
  const query = new Query(q);
  const sessions = new Map<string, SessionRecord | undefined>();
  const hits: (SearchHit & { serial: number })[] = [];
  let before = beforeSerial && Math.ceil(beforeSerial / passageLength);
  for (let read = 0; read < mostCandidates; await setImmediate()) {
    const batch = read === 0 ? limit : 500;
    const candidates = await index.candidates(query, scope, before, batch);
    const matches = candidates.filter(
      ({ text }) => !query.find(text).next().done,
    );

    const unknown = [...new Set(matches.map(hit => hit.sessionId))].filter(
      id => !sessions.has(id),
    );
    unknown.forEach(id => sessions.set(id, undefined));
    for (const session of unknown.length > 0 ? await playable(unknown) : [])
      sessions.set(session.id, session);

    for (const match of matches) {
      const session = sessions.get(match.sessionId);
      if (!session) continue;
      const { requester, entityRef, namespace, startedAt = 0 } = session;
      const at = iso(startedAt + match.seconds * seconds);
      const passage = { ...match, requester, entityRef, namespace, at };
      for (const { index: line, ...found } of [
        ...query.find(match.text),
      ].reverse()) {
        const serial = serialOf(match.serial, line);
        if (serial < (beforeSerial ?? Infinity))
          hits.push({ ...passage, ...found, serial });
      }
      if (hits.length >= limit) return hits.slice(0, limit);
    }
    if (candidates.length < batch) return hits;
    read += batch;
    before = candidates[batch - 1].serial;
  }
  throw new BreakglassError(
    'too-large',
    `A search reads at most ${mostCandidates} passages. Add a rarer word, or choose an app.`,
  );
}
