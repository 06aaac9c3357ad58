export const sessionStates = [
  'unproved',
  'requested',
  'approved',
  'starting',
  'active',
  'ending',
  'ended',
  'failed',
  'denied',
  'cancelled',
  'lapsed',
] as const;

export type SessionState = (typeof sessionStates)[number];

/** Nothing exists in the cluster yet, and the session lapses if nobody acts. */
export const waitingStates: readonly SessionState[] = [
  'unproved',
  'requested',
  'approved',
];

/** Something may exist in the cluster, so a backend must hold the session's lease. */
export const runningStates: readonly SessionState[] = [
  'starting',
  'active',
  'ending',
];

/** It waits, or it has a shell. These count against a person's limit. */
export const openStates: readonly SessionState[] = [
  ...waitingStates,
  'starting',
  'active',
];

/**
 * The only ways in which a session changes state. A start that goes wrong passes
 * through `ending` too, so `failed`, like `ended`, means that the cluster is clean.
 */
export const transitions = {
  attest: { from: ['unproved'], to: 'requested' },
  'attest-alone': { from: ['unproved'], to: 'approved' },
  approve: { from: ['requested'], to: 'approved' },
  deny: { from: ['requested'], to: 'denied' },
  cancel: { from: waitingStates, to: 'cancelled' },
  lapse: { from: waitingStates, to: 'lapsed' },
  start: { from: ['approved'], to: 'starting' },
  activate: { from: ['starting'], to: 'active' },
  extend: { from: ['active'], to: 'active' },
  end: { from: ['starting', 'active'], to: 'ending' },
  finish: { from: ['ending'], to: 'ended' },
  fail: { from: ['ending'], to: 'failed' },
  /** A start that gave no shell, for a passing cause, has not used up its approval. */
  reopen: { from: ['ending'], to: 'approved' },
} as const satisfies Record<
  string,
  { from: readonly SessionState[]; to: SessionState }
>;

export type Transition = keyof typeof transitions;

export function allows(state: SessionState, transition: Transition): boolean {
  return transitions[transition].from.some(from => from === state);
}

export function isFinal(state: SessionState): boolean {
  return !waitingStates.includes(state) && !runningStates.includes(state);
}
