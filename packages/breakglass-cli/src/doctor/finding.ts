export const clusterChecks = [
  'version',
  'identity',
  'policies',
  'roles',
  'rights',
  'reaper',
  'namespaces',
  'owners',
  'levels',
  'signatures',
  'refusals',
  'egress',
] as const;
export const checkNames = [...clusterChecks, 'store', 'anchor'] as const;
export type ClusterCheck = (typeof clusterChecks)[number];
export type CheckName = (typeof checkNames)[number];

export type Status = 'ok' | 'warn' | 'fail' | 'unknown';

export interface Finding {
  status: Status;
  message: string;
  /** The objects or probes that the message is about. */
  items?: string[];
  fix?: string;
  /** An unknown that even a sound installation can have, and so does not make the run incomplete. */
  tolerated?: boolean;
}

export const ok = (message: string, items?: string[]): Finding => ({
  status: 'ok',
  message,
  items,
});

const withFix =
  (status: Status) =>
  (message: string, fix: string, items?: string[]): Finding => ({
    status,
    message,
    items,
    fix,
  });

export const warn = withFix('warn');
export const fail = withFix('fail');
export const unknown = withFix('unknown');

export function tolerated(finding: Finding): Finding {
  return finding.status === 'unknown'
    ? { ...finding, tolerated: true }
    : finding;
}

/** Of findings about a list of objects, those whose list is not empty. */
export function withItems(findings: Finding[]): Finding[] {
  return findings.filter(({ items }) => items?.length);
}
