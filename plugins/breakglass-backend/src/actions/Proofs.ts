import type { JsonObject } from '@backstage/types';
import {
  BreakglassError,
  isFinal,
  sessionStates,
  writeStatement,
  type Proof,
  type Statement,
} from '@tower/plugin-breakglass-common/internal';
import {
  attestationName,
  buildAttestation,
  checkToken,
  proofClocks,
} from '@tower/plugin-breakglass-node/internal';
import { iso, seconds, type Clock } from '../clock';
import type { Clusters } from '../cluster/Clusters';
import type { Changes, SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import {
  attestationsOf,
  dueStatement,
  needsProof,
} from '../sessions/signedTerms';
import { settingsKey, type Settings, type StepUp } from '../settings';
import type { Directory, Person } from '../targets/Directory';
import type { Target } from '../targets/Targets';
import { readProvider } from './identityProvider';

export interface ProofsDeps {
  store: SessionStore;
  directory: Directory;
  clusters: Clusters;
  settings: Settings;
  clock: Clock;
}

/** An environment or a session. */
type AtLevel = Pick<Target, 'approval'>;

/** The sign-ins that the `step-up` and `cluster` levels need of the requester and the approver. */
export class Proofs {
  constructor(private readonly deps: ProofsDeps) {}

  whyUnavailable({ approval }: AtLevel): BreakglassError | undefined {
    if (this.deps.settings.stepUp || !needsProof(approval)) return undefined;
    return new BreakglassError(
      'not-configured',
      `This namespace needs approvals at the ${approval} level, and the portal has no identity provider for that. An admin must set ${settingsKey}.stepUp.`,
    );
  }

  /** The identity provider's name for a requester, where the level asks for a proof. */
  async signerFor(person: Person, place: AtLevel): Promise<string | undefined> {
    if (!needsProof(place.approval)) return undefined;
    const { catalogField } = this.stepUpFor(place);
    return this.deps.directory.providerName(person.ref, catalogField);
  }

  /**
   * Checks the sign-in that a session waits for, if its level asks for one. Answers what to store
   * with the transition, after which the session waits until `lapsesAt` at the latest.
   */
  async accept(
    person: Person,
    session: SessionRecord,
    token: string | undefined,
    lapsesAt: number,
  ): Promise<{ changes: Changes; details?: JsonObject }> {
    const statement = dueStatement(session);
    if (!statement) return { changes: { lapsesAt } };

    const proof = await this.check(person, session, statement, token);
    const [attestation] = attestationsOf(session, [proof]);
    // Now and not at Start, while the token lasts and the person is there to hear a refusal.
    // If the transition then loses a race, the Role stays bound to nobody until the reaper takes it.
    if (attestation) {
      await this.deps.clusters
        .named(session.cluster)
        .createAttestation(
          session.namespace,
          buildAttestation(attestation),
          proof.token,
        );
    }
    return {
      changes: {
        proofs: [...(session.proofs ?? []), proof],
        attested: attestation !== undefined,
        lapsesAt: Math.min(lapsesAt, lapseOf(proof)),
      },
      details: {
        level: session.approval,
        person: proof.person,
        signedInAt: proof.signedInAt,
      },
    };
  }

  /** Takes the Roles of sessions that never started out of their clusters. The cleanup does that for the others. */
  async withdrawUnused(): Promise<void> {
    const { store, clusters } = this.deps;
    const states = sessionStates.filter(isFinal);
    const outcomes = await Promise.allSettled(
      (await store.list({ attested: true, states, limit: 20 })).map(
        async session => {
          const { namespace } = session;
          const cluster = clusters.all.find(
            ({ name }) => name === session.cluster,
          );
          for (const attestation of attestationsOf(session))
            await cluster?.deleteAttestation({
              namespace,
              name: attestationName(attestation),
            });
          await store.note(session.id, { attested: false });
        },
      ),
    );
    const failure = outcomes.find(outcome => outcome.status === 'rejected');
    if (failure) throw failure.reason;
  }

  private stepUpFor(place: AtLevel): StepUp {
    const { stepUp } = this.deps.settings;
    if (stepUp) return stepUp;
    throw this.whyUnavailable(place);
  }

  private async check(
    person: Person,
    session: SessionRecord,
    statement: Statement,
    token?: string,
  ): Promise<Proof> {
    const { directory, clock } = this.deps;
    const stepUp = this.stepUpFor(session);
    if (!token) {
      throw new BreakglassError(
        'proof-needed',
        `Namespace ${session.namespace} is at the ${session.approval} level, so this needs a fresh sign-in with a second factor, made for this session's terms. Use the session's page, or sign in at ${stepUp.pageUrl} for the session's signIn.statement and send the ID token as "token".`,
      );
    }
    const [provider, expected] = await Promise.all([
      readProvider(stepUp),
      directory.providerName(person.ref, stepUp.catalogField),
    ]);
    const now = clock();
    const signature = await checkToken(token, {
      provider,
      keys: provider.keys,
      statement,
      at: new Date(now),
    });
    if (signature.person !== expected) {
      throw new BreakglassError(
        'proof-refused',
        `The sign-in does not count: it is ${signature.person}'s, and the portal knows you as ${expected}. Sign in with your own account.`,
      );
    }
    return {
      act: statement.act,
      statement: writeStatement(statement),
      token,
      person: signature.person,
      signedInAt: iso(signature.signedInAt * seconds),
      acceptedAt: iso(now),
    };
  }
}

/** The cluster and an auditor count an approval from its sign-in, so the portal does too. */
function lapseOf({ act, signedInAt }: Proof): number {
  return act === 'request'
    ? Infinity
    : Date.parse(signedInAt) + proofClocks.approval * seconds;
}
