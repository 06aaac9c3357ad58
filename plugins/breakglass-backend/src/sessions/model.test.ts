import fc from 'fast-check';
import {
  eachDatabase,
  newSession,
  openStore,
} from '../__testUtils__/databases';

// Written from the product's description, and not from the table that the store reads.
const next = {
  unproved: { cancel: 'cancelled', lapse: 'lapsed' },
  requested: {
    approve: 'approved',
    deny: 'denied',
    cancel: 'cancelled',
    lapse: 'lapsed',
  },
  approved: { start: 'starting', cancel: 'cancelled', lapse: 'lapsed' },
  starting: { activate: 'active', end: 'ending' },
  active: { extend: 'active', end: 'ending' },
  ending: { finish: 'ended', fail: 'failed' },
};
const moves = [...new Set(Object.values(next).flatMap(Object.keys))];
const holdsPod = ({ state }) => state in next;
const holdsPerson = session => holdsPod(session) && session.state !== 'ending';

const small = fc.nat(2);
/** Half are moves that the state allows, or few runs would get far. */
const move = fc.record({ any: fc.boolean(), pick: fc.nat(30) });
const step = fc.oneof(
  fc.record({
    ask: fc.record({
      person: small,
      pod: fc.nat(1),
      mode: fc.constantFrom('copy', 'live'),
      state: fc.constantFrom('unproved', 'requested', 'approved'),
    }),
  }),
  {
    weight: 3,
    arbitrary: fc.record({
      on: small,
      race: fc.array(move, { minLength: 1, maxLength: 2 }),
    }),
  },
  fc.record({ on: small, takeovers: fc.integer({ min: 1, max: 2 }) }),
  fc.record({ on: small, stale: fc.boolean(), byHolder: move }),
);

/** A race may go either way, so these make sure that every state is reached. */
const walk = (state, ...picks) => [
  [
    { ask: { person: 0, pod: 0, mode: 'copy', state } },
    { on: 0, takeovers: 1 },
    ...picks.map(pick => ({ on: 0, race: [{ any: false, pick }] })),
  ],
];
const examples = [
  walk('unproved', 0),
  walk('unproved', 1),
  walk('requested', 1),
  walk('requested', 0, 0, 0, 1, 0),
  walk('approved', 0, 1, 1),
];

function choose({ state }, { any, pick }) {
  const from = any || !next[state] ? moves : Object.keys(next[state]);
  return from[pick % from.length];
}

function apply(session, name) {
  const state = next[session.state]?.[name];
  return state
    ? { ...session, state, events: [...session.events, name] }
    : session;
}

describe.each(eachDatabase)('on %s', database => {
  it('any run of requests, racing moves and takeovers leaves the rows and events that a simple model does', async () => {
    const { db, store, leases, events } = await openStore(database);
    const reached = new Set();

    async function ask(model, { person, pod, mode, state }) {
      const busy = model.some(
        other =>
          (holdsPerson(other) && other.person === person) ||
          (holdsPod(other) &&
            mode === 'live' &&
            other.mode === 'live' &&
            other.pod === pod),
      );
      const fields = {
        requester: `user:default/${person}`,
        podUid: `${pod}`,
        mode,
        state,
        leaseUntil: 1,
      };
      const made = await store
        .create(newSession(fields), {})
        .catch(error => error);
      expect(made.code).toBe(busy ? 'busy' : undefined);
      if (!busy)
        model.unshift({
          id: made.id,
          person,
          pod,
          mode,
          state,
          epoch: 0,
          events: ['request'],
        });
    }

    /** Answers each outcome that the model allows: one for each order in which racers could come. */
    async function act(session, { race, takeovers, stale, byHolder }) {
      const row = await store.get(session.id);
      if (race) {
        const names = race.map(each => choose(session, each));
        await Promise.all(names.map(name => store.move(session.id, name)));
        return [names, names.toReversed()].map(order =>
          order.reduce(apply, session),
        );
      }
      if (takeovers) {
        const taken = await Promise.all(
          Array.from({ length: takeovers }, () => leases.take(row, 'browser')),
        );
        if (taken.filter(Boolean).length !== 1) return [];
        return [
          {
            ...session,
            epoch: session.epoch + 1,
            events: [...session.events, 'takeover'],
          },
        ];
      }
      const name = choose(session, byHolder);
      await leases
        .held({ ...row, epoch: row.epoch - Number(stale) })
        .move(name, {});
      return [stale ? session : apply(session, name)];
    }

    await fc.assert(
      fc.asyncProperty(
        fc.array(step, { minLength: 10, maxLength: 30 }),
        async steps => {
          await db('sessions').delete();
          const model = [];
          for (const each of steps) {
            if (each.ask) await ask(model, each.ask);
            if (each.ask || model.length === 0) continue;
            const at = each.on % model.length;
            const allowed = await act(model[at], each);
            const { id, state, epoch } = await store.get(model[at].id);
            model[at] = {
              ...model[at],
              state,
              epoch,
              events: await events(id),
            };
            expect(allowed).toContainEqual(model[at]);
            reached.add(state);
          }
        },
      ),
      { seed: 8, numRuns: 55, examples },
    );
    expect(reached.size).toBe(11);
  });
});
