import type {
  V1Container,
  V1DownwardAPIVolumeFile,
  V1EnvVar,
  V1Pod,
  V1ResourceFieldSelector,
} from '@kubernetes/client-node';
import { createHash } from 'node:crypto';
import { annotations } from '../../marks';
import { pick } from '../fields';
import { amountOf, KiB } from '../quantity';
import { everyContainer } from '../target';

/** A pod's annotations may total 256 KiB. */
const largestCarriedValue = 64 * KiB;

/** As the kubelet writes a whole map into a file. */
function formatMap(map: Record<string, string> = {}): string {
  return Object.keys(map)
    .sort()
    .map(key => `${key}=${JSON.stringify(map[key])}`)
    .join('\n');
}

function labelOrAnnotation(
  { metadata }: V1Pod,
  fieldPath: string,
): string | undefined {
  const [, field, key] =
    /^metadata\.(labels|annotations)(?:\['(.+)'\])?$/.exec(fieldPath) ?? [];
  if (!field) return undefined;
  const map = field === 'labels' ? metadata?.labels : metadata?.annotations;
  return key ? (map?.[key] ?? '') : formatMap(map);
}

function fieldOf(pod: V1Pod, fieldPath: string): string | undefined {
  const fields: Record<string, string | undefined> = {
    'metadata.name': pod.metadata?.name,
    'metadata.namespace': pod.metadata?.namespace,
    'metadata.uid': pod.metadata?.uid,
    'spec.nodeName': pod.spec?.nodeName,
    'spec.serviceAccountName': pod.spec?.serviceAccountName,
  };
  return fields[fieldPath] ?? labelOrAnnotation(pod, fieldPath);
}

/** What a `subPathExpr` came to in the original, unless that takes a Secret or a ConfigMap to tell. */
export function resolveSubPath(
  pod: V1Pod,
  { env = [] }: V1Container,
  expression: string,
): string | undefined {
  const known = new Map<string, string | undefined>();
  const expand = (text: string) => {
    let complete = true;
    const expanded = text.replace(/\$\$|\$\(([^)]*)\)/g, (_, name?: string) => {
      if (name === undefined) return '$';
      complete &&= known.get(name) !== undefined;
      return known.get(name) ?? '';
    });
    return complete ? expanded : undefined;
  };
  for (const { name, value = '', valueFrom } of env) {
    known.set(
      name,
      valueFrom
        ? valueFrom.fieldRef && fieldOf(pod, valueFrom.fieldRef.fieldPath)
        : expand(value),
    );
  }
  return expand(expression);
}

/**
 * A copy cannot have the original's labels, or Services would select it. This gives the app their
 * values all the same: in its environment as text, and in its files through annotations on the copy.
 */
export class DownwardValues {
  /** What the copy must carry for the files that were asked for. */
  readonly annotations: Record<string, string> = {};

  constructor(
    private readonly original: V1Pod,
    private readonly hold: boolean,
    private readonly containers: V1Container[],
  ) {}

  env({ name: own, env = [] }: V1Container): V1EnvVar[] {
    return env
      .filter(({ valueFrom }) => this.canMeasure(valueFrom?.resourceFieldRef))
      .map(variable => {
        const { fieldRef, fileKeyRef, resourceFieldRef } =
          variable.valueFrom ?? {};
        const value = fieldRef
          ? this.originalValue(fieldRef.fieldPath)
          : this.originalAmount(resourceFieldRef, own);
        // Kubernetes expands $(NAME) in a literal value, and reads $$ as $.
        if (value !== undefined)
          return {
            name: variable.name,
            value: value.replaceAll('$', () => '$$'),
          };
        // The init container that would write the file does not run.
        if (fileKeyRef && this.hold)
          return {
            name: variable.name,
            valueFrom: { fileKeyRef: { ...fileKeyRef, optional: true } },
          };
        return pick(variable, 'name', 'value', 'valueFrom');
      });
  }

  files(items: V1DownwardAPIVolumeFile[] = []): V1DownwardAPIVolumeFile[] {
    return items
      .filter(item => this.canMeasure(item.resourceFieldRef))
      .map(item => {
        const fieldPath =
          item.fieldRef?.fieldPath ?? JSON.stringify(item.resourceFieldRef);
        const value = item.fieldRef
          ? this.originalValue(fieldPath)
          : this.originalAmount(item.resourceFieldRef);
        if (
          value === undefined ||
          Buffer.byteLength(value) > largestCarriedValue
        ) {
          return pick(item, 'path', 'mode', 'fieldRef', 'resourceFieldRef');
        }
        const key = `${annotations.original}-${createHash('sha256').update(fieldPath).digest('hex').slice(0, 8)}`;
        this.annotations[key] = value;
        return {
          ...pick(item, 'path', 'mode'),
          fieldRef: { fieldPath: `metadata.annotations['${key}']` },
        };
      });
  }

  private originalValue(fieldPath: string): string | undefined {
    // An app that runs under the original's name could take its lease, or its place in a cluster.
    if (fieldPath === 'metadata.name')
      return this.hold ? this.original.metadata?.name : undefined;
    return labelOrAnnotation(this.original, fieldPath);
  }

  /** A held copy has other resources than the original. An unset limit is the node's, which only the kubelet knows. */
  private originalAmount(
    selector: V1ResourceFieldSelector | undefined,
    own?: string,
  ): string | undefined {
    if (!selector || !this.hold) return undefined;
    const { resources } =
      everyContainer(this.original.spec).find(
        ({ name }) => name === (selector.containerName || own),
      ) ?? {};
    const [side, resource] = selector.resource.split(/\.(.*)/);
    const quantity =
      side === 'limits'
        ? resources?.limits?.[resource]
        : (resources?.requests?.[resource] ?? '0');
    const thousandths = (text: string) => Math.round(amountOf(text) * 1000);
    return (
      quantity &&
      String(
        Math.ceil(
          thousandths(quantity) /
            (thousandths(selector.divisor ?? '1') || 1000),
        ),
      )
    );
  }

  private canMeasure(selector?: V1ResourceFieldSelector): boolean {
    return (
      !selector?.containerName ||
      this.originalAmount(selector) !== undefined ||
      this.containers.some(({ name }) => name === selector.containerName)
    );
  }
}
