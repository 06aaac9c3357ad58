import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { installedName } from '../marks';
import type { Installation, Manifest } from './installation';
import { policiesOf } from './policies';
import {
  defaultNoExecOptions,
  groupsOfEveryone,
  type NoExecOptions,
} from './policies/noExec';
import { renderPolicy } from './policies/policy';
import { renderRole, rolesOf } from './roles';

/** Answers undefined for an object that does not exist, and throws if it cannot tell. */
export type ReadObject = (ref: {
  apiVersion: string;
  kind: string;
  name: string;
}) => Promise<object | undefined>;

export interface Drift {
  kind: string;
  name: string;
  /** Completes a sentence that begins with the object's name. */
  problem: string;
}

export function describeDrift({ kind, name, problem }: Drift): string {
  return `${kind} ${name} ${problem}`;
}

/** Each policy or policy binding that is missing, or is not what `breakglass manifests` renders. */
export async function findPolicyDrift(
  read: ReadObject,
  expected: Installation,
): Promise<Drift[]> {
  const noExec = await readNoExecOptions(read);
  return findDrift(read, policiesOf(expected, noExec).flatMap(renderPolicy));
}

/** The same for the roles and their standing bindings. It does not look for other bindings of the same identity. */
export function findRoleDrift(
  read: ReadObject,
  expected: Installation,
): Promise<Drift[]> {
  return findDrift(read, rolesOf(expected).flatMap(renderRole));
}

const withVariables = z.object({
  spec: z.object({
    variables: z.array(z.object({ name: z.string(), expression: z.string() })),
  }),
});
const refusing = z.object({
  spec: z.object({
    matchResources: z.object({
      namespaceSelector: z.object({
        matchExpressions: z.tuple([
          z.object({
            operator: z.string(),
            values: z.array(z.string()).optional(),
          }),
        ]),
      }),
    }),
  }),
});

/** The operator's choices, as installed. Whatever could not have been rendered is read as the default, and so differs. */
export async function readNoExecOptions(
  read: ReadObject,
): Promise<NoExecOptions> {
  const [policy, binding] = await Promise.all(
    ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'].map(
      kind =>
        read({
          apiVersion: 'admissionregistration.k8s.io/v1',
          kind,
          name: installedName('no-exec'),
        }),
    ),
  );
  const variables = withVariables.safeParse(policy).data?.spec.variables ?? [];
  const list = (name: 'operatorGroups' | 'serviceAccounts') => {
    const names = parseList(
      variables.find(variable => variable.name === name)?.expression,
    );
    return names?.every(each => !groupsOfEveryone.includes(each))
      ? names
      : defaultNoExecOptions[name];
  };
  const [{ operator = '', values = [] } = {}] =
    refusing.safeParse(binding).data?.spec.matchResources.namespaceSelector
      .matchExpressions ?? [];
  return {
    operatorGroups: list('operatorGroups'),
    serviceAccounts: list('serviceAccounts'),
    warnOnly: ['In', 'DoesNotExist'].includes(operator),
    exceptions: values,
  };
}

function parseList(expression = ''): string[] | undefined {
  try {
    return z.array(z.string()).parse(JSON.parse(expression));
  } catch {
    return undefined;
  }
}

async function findDrift(
  read: ReadObject,
  manifests: Manifest[],
): Promise<Drift[]> {
  const found = await Promise.all(
    manifests.map(async manifest => {
      const {
        apiVersion,
        kind,
        metadata: { name },
      } = manifest;
      const installed = await read({ apiVersion, kind, name });
      const path =
        installed &&
        firstDifference(substanceOf(manifest), substanceOf(installed), '');
      if (installed && !path) return [];
      return [
        { kind, name, problem: path ? `differs at ${path}` : 'is missing' },
      ];
    }),
  );
  return found.flat();
}

/** What the API server fills in, by the field's name. */
const serverDefaults: Record<string, unknown> = {
  matchPolicy: 'Equivalent',
  scope: '*',
  namespaceSelector: {},
  objectSelector: {},
  apiGroup: '',
};

function substanceOf(object: object): unknown {
  const fields = Object.entries(object).filter(
    ([key]) => !['apiVersion', 'kind', 'metadata', 'status'].includes(key),
  );
  return JSON.parse(
    JSON.stringify(Object.fromEntries(fields)),
    (key, value: unknown) =>
      value === null || isDeepStrictEqual(value, serverDefaults[key])
        ? undefined
        : value,
  );
}

function isTree(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function firstDifference(
  expected: unknown,
  actual: unknown,
  path: string,
): string | undefined {
  if (!isTree(expected) || !isTree(actual))
    return expected === actual ? undefined : path;
  for (const key of new Set([
    ...Object.keys(expected),
    ...Object.keys(actual),
  ])) {
    const step = Array.isArray(expected) ? `[${key}]` : `${path && '.'}${key}`;
    const difference = firstDifference(expected[key], actual[key], path + step);
    if (difference) return difference;
  }
  return undefined;
}
