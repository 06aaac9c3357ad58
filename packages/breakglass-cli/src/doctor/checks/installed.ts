import type { V1CronJob } from '@kubernetes/client-node';
import {
  describeDrift,
  describeNoExec,
  findPolicyDrift,
  findRoleDrift,
  noExecOptionsOf,
  onlyWarnsIn,
  readNoExecOptions,
  reaperIdentity,
  type ReadObject,
} from '@tower/plugin-breakglass-node/internal';
import { collectionOf, type Api } from '../../cluster/Api';
import { fail, ok, tolerated, unknown, warn, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';
import { flightNamespacesOf } from './namespaces';

export const rolloutFix =
  'When the rollout is over, render the manifests without warnOnly and warnIn (--warn-only and --warn-in).';

/** Five of the reaper's runs. */
export const reaperPatienceMs = 10 * 60_000;

export function readerOf(api: Api): ReadObject {
  return ref => api.find(`${collectionOf(ref)}/${ref.name}`);
}

export async function checkPolicies(
  checked: CheckedCluster,
): Promise<Finding[]> {
  const read = readerOf(checked.api);
  const drift = await findPolicyDrift(read, await checked.installation());
  if (drift.length > 0) {
    return [
      fail(
        'The policies are not the expected ones, so no session can start.',
        await checked.reinstall(),
        drift.map(describeDrift),
      ),
    ];
  }
  const installed = await readNoExecOptions(read);
  const exempt = [
    ...installed.operatorGroups,
    ...installed.serviceAccounts.map(name =>
      name === '*' ? 'every other service account' : name,
    ),
  ];
  const findings = [
    ok(
      `Every policy and binding is as rendered. Exec on Flight stays open to: ${exempt.join(', ') || 'nobody'}.`,
    ),
  ];

  const warning = (await flightNamespacesOf(checked))
    .map(({ name }) => name)
    .filter(name => onlyWarnsIn(installed, name));
  if (installed.warnOnly || warning.length > 0)
    findings.push(
      warn(
        `tower-breakglass-no-exec only warns in ${warning.length} of the Flight namespaces${installed.warnOnly ? ', and in any new one' : ''}, so exec is not refused there.`,
        rolloutFix,
        warning,
      ),
    );

  const { manifests } = checked.cluster;
  const configured = manifests && describeNoExec(noExecOptionsOf(manifests));
  if (configured && configured !== describeNoExec(installed))
    findings.push(
      fail(
        `Exec on Flight is open to ${describeNoExec(installed)}, but the configuration opens it to ${configured}.`,
        await checked.reinstall(),
      ),
    );
  return findings;
}

export async function checkRoles(checked: CheckedCluster): Promise<Finding[]> {
  const drift = await findRoleDrift(
    readerOf(checked.api),
    await checked.installation(),
  );
  if (drift.length === 0) return [ok('Every role and binding is as rendered.')];
  return [
    fail(
      'The roles are not the expected ones.',
      await checked.reinstall(),
      drift.map(describeDrift),
    ),
  ];
}

export async function checkReaper(checked: CheckedCluster): Promise<Finding[]> {
  const { namespace, name } = reaperIdentity;
  const job = await checked.api.find<V1CronJob>(
    `/apis/batch/v1/namespaces/${namespace}/cronjobs/${name}`,
  );
  const broken = async (problem: string) => [
    fail(`CronJob ${namespace}/${name} ${problem}.`, await checked.reinstall()),
  ];
  if (!job) return broken('is missing, so a grant can outlive a dead backend');
  if (job.spec?.suspend) return broken('is suspended');
  if (
    job.spec?.jobTemplate.spec?.template.spec?.containers[0].image !==
    checked.portal.image
  )
    return broken('does not run the pinned image');

  const recent = (time?: Date) =>
    time && Date.now() - new Date(time).getTime() < reaperPatienceMs;
  if (recent(job.status?.lastSuccessfulTime))
    return [ok('The reaper has finished a run in the last ten minutes.')];
  if (recent(job.metadata?.creationTimestamp))
    return [
      tolerated(
        unknown(
          'The reaper is new, and has not finished a run yet.',
          'Look again in ten minutes.',
        ),
      ),
    ];
  return [
    warn(
      'The reaper has not finished a run in the last ten minutes.',
      `See why: kubectl --namespace ${namespace} describe jobs,pods`,
    ),
  ];
}
