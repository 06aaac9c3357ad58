import {
  sessionStates,
  transitions,
} from '@tower/plugin-breakglass-common/internal';
import fc from 'fast-check';
import {
  eachDatabase,
  newSession,
  openStore,
} from '../__testUtils__/databases';

// Written from the product's description, and not from the table that the store reads.
const next = {
  unproved: {
    attest: 'requested',
    'attest-alone': 'approved',
    cancel: 'cancelled',
    lapse: 'lapsed',
  },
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
const waits = ({ state }) =>
  ['unproved', 'requested', 'approved'].includes(state);
const runs = ({ state }) => ['starting', 'active'].includes(state);

/** Whether `others` leave room for a session that comes to wait, that needs nobody else, or that starts. */
function hasRoom(session, others, step, limit) {
  const own = others.filter(
    other => other.person === session.person && (waits(other) || runs(other)),
  );
  const isFull = some =>
    some.filter(
      ({ id }) => ![session, ...some].some(each => each.replaces === id),
    ).length >= limit;
  const here = own.filter(({ namespace }) => namespace === session.namespace);
  const isRepeat = here.some(
    other =>
      (waits(other) && other.pod === session.pod) ||
      (session.replaces && other.replaces === session.replaces),
  );
  const isPodTaken = others.some(
    other =>
      other.state in next &&
      [other.mode, session.mode].every(mode => mode === 'live') &&
      other.pod === session.pod &&
      (!session.replaces ||
        ![other.id, other.replacedBy].includes(session.replaces) ||
        (step === 'start' && other.state === 'ending')),
  );
  return !(
    isPodTaken ||
    (step !== 'start' && (isRepeat || isFull(here))) ||
    (step !== 'wait' && isFull(own.filter(runs)))
  );
}

const small = fc.nat(2);
/** Half are moves that the state allows, or few runs would get far. */
const move = fc.record({ any: fc.boolean(), pick: fc.nat(30) });
const anyStep = fc.oneof(
  fc.record({
    ask: fc.record({
      person: fc.nat(1),
      pod: fc.nat(3),
      forMore: fc.boolean(),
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
  fc.record({ on: small, holder: fc.constantFrom('handOver', 'reopen') }),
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
const live = { person: 0, pod: 0, mode: 'live', state: 'approved' };
const press = (on, pick) => ({ on, race: [{ any: false, pick }] });
const askForMore = [
  { ask: live },
  press(0, 0),
  press(0, 0),
  { ask: { ...live, forMore: true } },
];
const examples = [
  ...[0, 1, 2, 3].map(pick => walk('unproved', pick)),
  walk('requested', 1),
  walk('requested', 0, 0, 0, 1, 0),
  walk('approved', 0, 1, 1),
  walk('approved', 0, 0, 0),
  [[...askForMore, press(0, 0), press(0, 0), { on: 0, holder: 'handOver' }]],
  [[...askForMore, press(0, 0), press(0, 1), { on: 0, holder: 'reopen' }]],
  // The first is still being cleaned up when the second is started.
  [[...askForMore, press(1, 1), press(0, 0)]],
];

function choose({ state }, { any, pick }) {
  const from = any || !next[state] ? moves : Object.keys(next[state]);
  return from[pick % from.length];
}

const moved = (session, state, event) => ({
  ...session,
  state,
  events: [...session.events, event],
});

describe.each(
  eachDatabase.flatMap(([database]) => [
    [database, 1],
    [database, 2],
  ]),
)('on %s, with %i for a person', (database, limit) => {
  it('any run of requests, racing moves, hand-overs and takeovers leaves the rows and events that a simple model does', async () => {
    const { db, store, leases, events } = await openStore(database, limit);
    const reached = new Set();
    let model;
    const fits = (session, step) =>
      hasRoom(
        session,
        model.filter(({ id }) => id !== session.id),
        step,
        limit,
      );
    const unlessBusy = error => {
      if (error.code !== 'busy') throw error;
      reached.add('busy');
    };

    function apply(session, name) {
      const state = next[session.state]?.[name];
      return state && (name !== 'start' || fits(session, 'start'))
        ? moved(session, state, name)
        : session;
    }

    async function ask({ person, pod, mode, state, forMore }) {
      const namespace = `namespace-${pod >> 1}`;
      const replaces = forMore
        ? model.find(
            other =>
              other.person === person &&
              other.namespace === namespace &&
              other.state === 'active',
          )?.id
        : undefined;
      const session = { person, pod, namespace, mode, state, replaces };
      const fields = {
        ...{ namespace, mode, state, replaces },
        requester: `user:default/${person}`,
        pod: `web-${pod}`,
        podUid: `${pod}`,
        leaseUntil: 1,
      };
      const made = await store.create(newSession(fields), {}).catch(unlessBusy);
      expect(Boolean(made)).toBe(
        fits(session, state === 'approved' ? 'ready' : 'wait'),
      );
      if (made)
        model.unshift({
          ...session,
          id: made.id,
          epoch: 0,
          events: ['request'],
        });
    }

    async function handOver(session, row) {
      if (session.state !== 'active' || !session.replaces) return [session];
      await leases.held(row).handOver(row, 1);
      const at = model.findIndex(({ id }) => id === session.replaces);
      const replacedBy = runs(model[at])
        ? session.id
        : (model[at].replacedBy ?? session.id);
      await settle(at, [{ ...apply(model[at], 'end'), replacedBy }]);
      reached.add('handed over');
      return [session];
    }

    /** Answers each outcome that the model allows: one for each order in which racers could come. */
    async function act(session, { race, takeovers, stale, byHolder, holder }) {
      const row = await store.get(session.id);
      if (race) {
        const names = race.map(each => choose(session, each));
        await Promise.all(
          names.map(name => store.move(session.id, name).catch(unlessBusy)),
        );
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
            ...moved(session, session.state, 'takeover'),
            epoch: session.epoch + 1,
          },
        ];
      }
      if (holder === 'handOver') return handOver(session, row);
      if (holder === 'reopen') {
        await leases.held(row).reopen(row);
        await store.note(row.id, { leaseUntil: 1 });
        const reopens = session.state === 'ending' && fits(session, 'wait');
        return [reopens ? moved(session, 'approved', 'reopen') : session];
      }
      const name = choose(session, byHolder);
      await leases
        .held({ ...row, epoch: row.epoch - Number(stale) })
        .move(name, {})
        .catch(unlessBusy);
      return [stale ? session : apply(session, name)];
    }

    async function settle(at, allowed) {
      const { id, state, epoch, replacedBy } = await store.get(model[at].id);
      model[at] = {
        ...model[at],
        state,
        epoch,
        replacedBy,
        events: await events(id),
      };
      expect(allowed).toContainEqual(model[at]);
      [state, ...model[at].events].forEach(word => reached.add(word));
    }

    await fc.assert(
      fc.asyncProperty(
        fc.array(anyStep, { minLength: 10, maxLength: 30 }),
        async steps => {
          await db('sessions').delete();
          model = [];
          for (const each of steps) {
            if (each.ask) await ask(each.ask);
            if (each.ask || model.length === 0) continue;
            const at = each.on % model.length;
            await settle(at, await act(model[at], each));
          }
        },
      ),
      { seed: 8, numRuns: 45, examples },
    );
    expect([...reached].sort()).toEqual(
      [
        ...sessionStates,
        ...Object.keys(transitions),
        'request',
        'takeover',
        'busy',
        'handed over',
      ].sort(),
    );
  });

  it('of many requests and starts at once, as many win as there is room for', async () => {
    const { store } = await openStore(database, limit);
    const wins = async calls =>
      (await Promise.allSettled(calls)).flatMap(({ value }) => value ?? []);
    const ask = fields =>
      wins(
        [0, 1, 2, 3, 4].map(index =>
          store.create(newSession(fields(index)), {}),
        ),
      );

    expect(await ask(() => ({ mode: 'live', podUid: 'one' }))).toHaveLength(1);
    expect(
      await ask(index => ({ requester: 'a', pod: `web-${index}` })),
    ).toHaveLength(limit);
    const apart = await ask(index => ({
      requester: 'b',
      namespace: `shop-${index}`,
    }));
    expect(apart).toHaveLength(5);
    expect(
      await wins(apart.map(({ id }) => store.move(id, 'start'))),
    ).toHaveLength(limit);
  });
});
