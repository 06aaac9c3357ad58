import type { V1Role } from '@kubernetes/client-node';
import { writeStatement } from '@tower/plugin-breakglass-common/internal';
import { grantName } from '../marks';
import {
  attestationName,
  buildAttestation,
  buildWitnessBinding,
  type Attestation,
} from '../proof/attestation';
import {
  bindingsPath,
  dryRun,
  rolesPath,
  type Call,
  type Probe,
} from './probe';
import { probedSession, staged, type Stage } from './stage';

export function attestationProbes(stage: Stage, now: Date): Probe[] {
  const { namespace, portal } = stage;
  const proper = stage.attestation(probedSession);
  const role = buildAttestation(proper);
  const write = (body: V1Role, as: Call['as']) =>
    dryRun({ method: 'POST', path: rolesPath(namespace), body, as });
  const signed = (changes: Partial<Attestation>) => {
    const changed = { ...proper, ...changes };
    const body = buildAttestation(changed);
    return write(
      { ...body, metadata: { ...body.metadata, namespace } },
      stage.signerOf(changed),
    );
  };
  const person = 'breakglass-probe-stranger';
  const glass: Attestation = {
    ...proper,
    act: 'break-glass',
    person,
    terms: { ...proper.terms, requester: person },
  };
  const noStatement = stage.signerOf(proper, writeStatement(proper).slice(1));
  const faults: [what: string, message: string, refused: Call][] = [
    [
      'a statement written by an operator',
      'only the person',
      write(role, undefined),
    ],
    [
      'a sign-in with no statement',
      'not made for a statement',
      write(role, noStatement),
    ],
    [
      'a Role for wider terms than the sign-in',
      'exactly what was signed in for',
      write(
        buildAttestation({
          ...proper,
          terms: { ...proper.terms, minutes: 60 },
        }),
        stage.signerOf(proper),
      ),
    ],
    [
      'a statement for another namespace',
      'namespace that was signed for',
      signed({ terms: { ...proper.terms, namespace: 'another' } }),
    ],
    [
      "the requester's own approval",
      'only someone else approves',
      signed({ act: 'approve' }),
    ],
    [
      "a glass on an app that is not the person's",
      'only an owner of the app',
      write(buildAttestation(glass), {
        ...stage.signerOf(glass),
        groups: [stage.strangers],
      }),
    ],
    [
      'a sign-in dated ahead',
      'dated ahead',
      signed({ signedInAt: Math.floor(now.getTime() / 1000) + 86_400 }),
    ],
    [
      'a Role that the reaper would not know',
      'named for its session',
      write(
        { ...role, metadata: { ...role.metadata, name: grantName('kept') } },
        stage.signerOf(proper),
      ),
    ],
  ];

  const existing = stage.attestation();
  const binding = buildWitnessBinding(existing);
  const bind = (body: object) =>
    dryRun({ method: 'POST', path: bindingsPath(namespace), body, as: portal });
  const remove = (name: string) =>
    dryRun({ method: 'DELETE', path: rolesPath(namespace, name), as: portal });
  return [
    ...faults.map(([what, message, refused]) => ({
      policy: 'attestation',
      what,
      message,
      refused,
      admitted: signed({}),
    })),
    {
      policy: 'attestation-delete',
      what: "deleting somebody else's Role",
      message: 'no Role but an attestation',
      refused: remove(staged.otherBinding),
      admitted: remove(attestationName(existing)),
    },
    {
      policy: 'rolebinding',
      what: 'a witness binding for somebody else',
      message: 'a witness binding must',
      refused: bind({
        ...binding,
        subjects: [{ kind: 'User', name: 'another' }],
      }),
      admitted: bind(binding),
    },
  ];
}
