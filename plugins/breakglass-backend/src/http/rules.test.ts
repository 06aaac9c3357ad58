import { sessionActions } from '@tower/plugin-breakglass-common/internal';
import { permissionFor, whyNot } from './rules';

const person = (name, groups = [], roles = {}) => ({
  ref: name,
  refs: [name, ...groups],
  ...roles,
});
const people = {
  requester: person('requester', ['team']),
  'requester who left the team': person('requester'),
  'requester who is a responder': person('requester', [], {
    isResponder: true,
  }),
  teammate: person('teammate', ['team']),
  admin: person('admin', [], { isAdmin: true }),
  auditor: person('auditor', [], { isAuditor: true }),
  responder: person('responder', [], { isResponder: true }),
  outsider: person('outsider', ['another-team']),
};
const session = {
  id: 'id',
  requester: 'requester',
  approval: 'portal',
  entityRef: 'component:default/shop',
};
const actions = (who, changes = {}) =>
  ['see', ...sessionActions]
    .filter(
      action =>
        !whyNot(people[who], action, { ...session, ...changes }, ['team']),
    )
    .join(' ');

describe('the rules', () => {
  it.each([
    ['requester', 'see attest cancel start attach extend end play'],
    ['requester who left the team', 'see cancel end play'],
    [
      'requester who is a responder',
      'see attest cancel start attach extend end play',
    ],
    ['teammate', 'see approve deny play review'],
    ['admin', 'see approve deny cancel end play review quarantine'],
    ['auditor', 'see play'],
    ['responder', ''],
    ['outsider', ''],
  ])('let the %s: %s', (who, allowed) => {
    expect(actions(who)).toBe(allowed);
  });

  it.each(['processAccess', 'volumeAccess'])(
    'open a recording with %s only to its requester and admins',
    access => {
      const players = ['requester', 'teammate', 'admin', 'auditor'].filter(
        who => actions(who, { [access]: true }).includes('play'),
      );
      expect(players).toEqual(['requester', 'admin']);
    },
  );

  it.each([
    ['its approver', { decision: { approved: true, by: 'teammate' } }, true],
    [
      'someone who denied it',
      { decision: { approved: false, by: 'teammate' } },
      false,
    ],
    ['an owner while its review is due', { glassBroken: true }, true],
    ['its reviewer', { glassBroken: true, review: { by: 'teammate' } }, true],
    [
      'an owner once another has reviewed it',
      { glassBroken: true, review: { by: 'admin' } },
      false,
    ],
  ])('decide a sensitive recording for %s', (_who, changes, mayPlay) => {
    expect(
      actions('teammate', { volumeAccess: true, ...changes }).includes('play'),
    ).toBe(mayPlay);
  });

  it('do not let an admin approve or review their own session', () => {
    expect(actions('admin', { requester: 'admin', glassBroken: true })).toBe(
      'see attest cancel start attach extend end play quarantine',
    );
  });

  it('stop someone who no longer has the standing on which they skipped approval', () => {
    expect(actions('requester', { glassBroken: true })).toBe(
      'see cancel end play',
    );
    expect(
      actions('requester who is a responder', { approval: undefined }),
    ).toBe('see cancel end play');
  });

  it("give nothing to a catalog owner who is not the namespace's pinned owner", () => {
    expect([
      actions('teammate', { pinnedOwner: 'team' }),
      actions('teammate', { pinnedOwner: 'real-team' }),
    ]).toEqual(['see approve deny play review', '']);
  });

  it("ask the policy for terminate only to end another person's session", () => {
    expect(
      ['requester', 'admin'].map(
        who => permissionFor(people[who], 'end', session).permission.name,
      ),
    ).toEqual(['tower.breakglass.read', 'tower.breakglass.terminate']);
  });
});
