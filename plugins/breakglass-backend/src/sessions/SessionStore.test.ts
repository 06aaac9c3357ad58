import {
  sessionStates,
  transitions,
} from '@tower/plugin-breakglass-common/internal';
import {
  eachDatabase,
  leaseLength,
  newSession,
  openStore,
} from '../__testUtils__/databases';
import { FencedError } from '../recording/Journal';
import { TicketStore } from './TicketStore';

describe.each(eachDatabase)('on %s', database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });

  describe('the store', () => {
    it('gives back what it was given', async () => {
      const session = newSession({
        reason: "漢字 🙂 ?\n'; drop table sessions; --",
        notices: ['One.'],
        volumeAccess: true,
        lapsesAt: 1_800_000_600_000,
      });
      await lab.store.create(session, {});
      expect(await lab.store.get(session.id)).toEqual({
        ...session,
        serial: expect.any(Number),
        epoch: 0,
        attested: false,
        chased: 0,
      });
    });

    it("takes a cluster's message that holds a NUL", async () => {
      const { session, lease } = await lab.start();
      await lease.note({ endDetail: 'a\0b' });
      expect((await lab.store.get(session.id)).endDetail).toBe('a\ufffdb');
    });

    it("never hands out the channel's key with a session", async () => {
      const { session, lease } = await lab.start();
      expect(
        JSON.stringify([
          session,
          await lab.store.get(session.id),
          await lease.read(),
        ]),
      ).not.toContain('private');
      expect(await lease.storedChannelKey()).toBe('the private key');
    });

    it('makes exactly the moves of the table, each with its event', async () => {
      for (const [transition, { from, to }] of Object.entries(transitions)) {
        for (const state of sessionStates) {
          const { id } = await lab.store.create(newSession({ state }), {});
          await lab.store.move(id, transition);
          const [reached, events] = from.includes(state)
            ? [to, ['request', transition]]
            : [state, ['request']];
          expect([
            transition,
            state,
            (await lab.store.get(id)).state,
            await lab.events(id),
          ]).toEqual([transition, state, reached, events]);
        }
      }
    });

    it('makes no move whose event cannot be written', async () => {
      const { id } = await lab.store.create(newSession(), {});
      await expect(
        lab.store.move(id, 'cancel', { details: { unwritable: 1n } }),
      ).rejects.toThrow(/BigInt/);
      expect((await lab.store.get(id)).state).toBe('approved');
    });

    it("tells Backstage's auditor of a move, at a severity that is logged", async () => {
      const { id } = await lab.store.create(newSession(), {});
      await lab.store.move(id, 'cancel', { actor: 'user:default/developer' });
      expect(lab.auditor.createEvent).toHaveBeenLastCalledWith({
        eventId: 'session-cancel',
        severityLevel: 'medium',
        meta: { user: 'user:default/developer', sessionId: id },
      });
    });

    it('makes no move whose companion cannot be written, and writes none for a move that loses', async () => {
      const { id } = await lab.store.create(newSession(), {});
      const alongside = jest.fn(() => Promise.reject(new Error('full')));
      await lab.store.move(id, 'finish', { alongside });
      expect(alongside).not.toHaveBeenCalled();
      await expect(lab.store.move(id, 'cancel', { alongside })).rejects.toThrow(
        'full',
      );
      expect(await lab.events(id)).toEqual(['request']);
      expect((await lab.store.get(id)).state).toBe('approved');
    });

    it('takes a condition with no value for a mistake, and not for one that always holds', async () => {
      const { id } = await lab.store.create(newSession(), {});
      await expect(
        lab.store.move(id, 'cancel', { onlyIf: { epoch: undefined } }),
      ).rejects.toThrow('Undefined binding');
    });

    it('lets one of several racing moves win', async () => {
      const { id } = await lab.store.create(newSession(), {});
      const moves = await Promise.all(
        ['start', 'start', 'start'].map(transition =>
          lab.store.move(id, transition),
        ),
      );
      expect(moves.filter(Boolean)).toHaveLength(1);
      expect(await lab.events(id)).toEqual(['request', 'start']);
    });

    it('gives a person one open session, even when two requests race', async () => {
      const requester = 'user:default/racer';
      const results = await Promise.allSettled(
        [1, 2].map(() => lab.store.create(newSession({ requester }), {})),
      );
      const [{ value: winner }] = results.filter(
        ({ status }) => status === 'fulfilled',
      );
      expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
        'You already have an open request in shop-dev. Start or cancel it first.',
      ]);
      await lab.store.move(winner.id, 'cancel');
      await expect(
        lab.store.create(newSession({ requester }), {}),
      ).resolves.toBeDefined();
    });

    it.each([
      [
        'requested',
        'Someone has already asked for a live session on pod web-1',
      ],
      ['active', 'Pod web-1 already has a live session'],
    ])('says what holds a pod that is %s', async (state, words) => {
      const live = { mode: 'live', podUid: state };
      await lab.store.create(newSession({ ...live, state }), {});
      await expect(lab.store.create(newSession(live), {})).rejects.toThrow(
        words,
      );
    });

    it('gives a pod one live session until that is cleaned up, and any number of copies', async () => {
      const live = () =>
        lab.store.create(
          newSession({ podUid: 'busy-pod', mode: 'live', state: 'active' }),
          {},
        );
      const { id } = await live();
      await lab.store.create(newSession({ podUid: 'busy-pod' }), {});
      await lab.store.move(id, 'end');
      await expect(live()).rejects.toThrow('already has a live session');
      await lab.store.move(id, 'finish');
      await expect(live()).resolves.toBeDefined();
    });

    it("lists a person's own sessions and their apps', newest first, in pages", async () => {
      const ids = [];
      for (const [requester, entityRef] of [
        ['me', 'other'],
        ['them', 'mine'],
        ['them', 'other'],
        ['me', 'mine'],
      ]) {
        ids.push(
          (
            await lab.store.create(
              newSession({ requester, entityRef, state: 'ended' }),
              {},
            )
          ).id,
        );
      }
      const filter = {
        visibleTo: { requester: 'me', entityRefs: ['mine'] },
        limit: 2,
      };
      const first = await lab.store.list(filter);
      const second = await lab.store.list({
        ...filter,
        beforeSerial: first[1].serial,
      });
      expect([first, second].map(page => page.map(({ id }) => id))).toEqual([
        [ids[3], ids[1]],
        [ids[0]],
      ]);
      expect(
        await lab.store.list({ ...filter, beforeSerial: 999_999_999_999_999 }),
      ).toEqual(first);
    });
  });

  describe('a lease', () => {
    const isAbandoned = async ({ id }) =>
      (await lab.leases.abandoned()).some(session => session.id === id);

    it('is abandoned only when its holder stops renewing it', async () => {
      const { session, lease } = await lab.start();
      lab.time.now += leaseLength - 1;
      await lab.leases.renew([lease]);
      lab.time.now += leaseLength - 1;
      expect(await isAbandoned(session)).toBe(false);
      expect(await lab.leases.take(session, 'abandoned')).toBeUndefined();
      lab.time.now += 2;
      expect(await isAbandoned(session)).toBe(true);
    });

    it('is written again only once a quarter of it has gone', async () => {
      const { session, lease } = await lab.start();
      const gainAfter = async ms => {
        lab.time.now += ms;
        await lab.leases.renew([lease]);
        const { leaseUntil } = await lab.store.get(session.id);
        return leaseUntil - session.leaseUntil;
      };
      expect(await gainAfter(leaseLength / 4 - 1)).toBe(0);
      expect(await gainAfter(1)).toBe(leaseLength / 4);
    });

    it('lasts its whole length for a taker that had to wait', async () => {
      const { session } = await lab.start();
      const taking = lab.leases.take(session, 'browser');
      lab.time.now += leaseLength;
      await taking;
      lab.time.now += leaseLength - 1;
      expect(await isAbandoned(session)).toBe(false);
    });

    it('goes to one of two takers, and the old holder can then change nothing', async () => {
      const { session, lease } = await lab.start();
      const takers = await Promise.all(
        [1, 2].map(() => lab.leases.take(session, 'browser')),
      );
      expect(takers.flatMap(taker => taker?.epoch ?? [])).toEqual([2]);

      await expect(lease.note({ delay: 'stale' })).rejects.toThrow(FencedError);
      await expect(lease.read()).rejects.toThrow(FencedError);
      await lease.move('activate', {});
      await lab.leases.surrender([lease]);
      expect(await lab.store.get(session.id)).toEqual({ ...session, epoch: 2 });
    });

    it('can be taken at once after a surrender, and never after a release', async () => {
      const { session, lease } = await lab.start();
      await lab.leases.surrender([lease]);
      expect(await isAbandoned(session)).toBe(true);
      await lease.release();
      await lab.leases.renew([lease]);
      expect(await lab.leases.take(session, 'browser')).toBeUndefined();
    });
  });

  describe('a ticket', () => {
    it('works once, for its own session, and is stored only as a hash', async () => {
      const tickets = new TicketStore({ ...lab, lifeMs: 30_000 });
      const ticket = await tickets.issue('one');
      expect(JSON.stringify(await lab.db('tickets'))).not.toContain(ticket);
      expect(await tickets.redeem('another', ticket)).toBe(false);
      expect(
        (
          await Promise.all([1, 2].map(() => tickets.redeem('one', ticket)))
        ).sort(),
      ).toEqual([false, true]);
    });

    it('expires', async () => {
      const tickets = new TicketStore({ ...lab, lifeMs: 30_000 });
      const ticket = await tickets.issue('one');
      lab.time.now += 30_000;
      expect(await tickets.redeem('one', ticket)).toBe(false);
    });
  });
});
