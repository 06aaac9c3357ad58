import type { V1CronJob } from '@kubernetes/client-node';
import type { Identity } from '../identity';
import {
  attestationNamePattern,
  debugNamePattern,
  grantNamePattern,
  installedName,
  labels,
  managed,
  product,
} from '../marks';
import { lockedDown } from '../session/user';
import { installedMetadata, type Manifest } from './installation';

export const reaperIdentity = {
  kind: 'ServiceAccount',
  namespace: product,
  name: installedName('reaper'),
} satisfies Identity;

/** The name of a pod that the CronJob started. The digits are minutes since 1970. */
export const scheduledRunPattern = `^${reaperIdentity.name}-([0-9]{8})-`;

const script = String.raw`set -euo pipefail
account=/var/run/secrets/kubernetes.io/serviceaccount
host=$KUBERNETES_SERVICE_HOST
if [[ $host == *:* ]]; then host="[$host]"; fi
server=$API_SERVER
if [[ -z $server ]]; then server="https://$host:$KUBERNETES_SERVICE_PORT"; fi
# The policy judges a scheduled run by the minute that it was due.
scheduled='${scheduledRunPattern}'
if [[ $HOSTNAME =~ $scheduled ]]; then now=$((BASH_REMATCH[1] * 60)); else printf -v now '%(%s)T' -1; fi
failed=0

api() {
  curl --silent --show-error --fail-with-body --max-time 60 --cacert "$account/ca.crt" \
    --header @<(printf 'Authorization: Bearer %s' "$(<"$account/token")") "$@"
}

reap() {
  local base=$server/$1 resource=$2 names=$3 next='' page expired namespace name uid answer
  while :; do
    page=$(api --get "$base/$resource" --data limit=200 --data-urlencode "continue=$next" \
      --data-urlencode 'labelSelector=${labels.managedBy}=${product}' \
      --header 'Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1')
    expired=$(printf %s "$page" | jq --raw-output --argjson now "$now" --arg names "$names" '
      .items[]?.metadata | select(.name | test($names))
      | (.labels["${labels.ttl}"] // "" | capture("^(?<count>[0-9]+)(?<unit>[smh])$")) as $ttl
      | select((.creationTimestamp | fromdate) + ($ttl.count | tonumber) * {s: 1, m: 60, h: 3600}[$ttl.unit] <= $now)
      | "\(.namespace) \(.name) \(.uid)"')
    while read -r namespace name uid && [[ -n $name ]]; do
      if answer=$(api --request DELETE "$base/namespaces/$namespace/$resource/$name" --json "{\"propagationPolicy\":\"Background\",\"preconditions\":{\"uid\":\"$uid\"}}"); then
        echo "deleted $resource $namespace/$name"
      elif [[ $answer != *'"NotFound"'* ]]; then
        echo "could not delete $resource $namespace/$name: $answer" >&2
        failed=1
      fi
    done < <(echo "$expired")
    next=$(printf %s "$page" | jq --raw-output '.metadata.continue // ""')
    if [[ -z $next ]]; then break; fi
  done
}

reap apis/rbac.authorization.k8s.io/v1 rolebindings '${grantNamePattern}|${attestationNamePattern}'
reap apis/rbac.authorization.k8s.io/v1 roles '${attestationNamePattern}'
reap api/v1 pods '${debugNamePattern}'
exit "$failed"
`;

/** Deletes expired grants, copies and attestations, with no help from Backstage. */
export function renderReaper(image: string, apiServer = ''): Manifest[] {
  const { namespace, name } = reaperIdentity;
  const metadata = installedMetadata('reaper', 'workloads', namespace);
  const home = {
    ...installedMetadata('reaper', 'rights'),
    name: namespace,
    labels: { ...managed, 'pod-security.kubernetes.io/enforce': 'restricted' },
  };
  const cronJob: Manifest & V1CronJob = {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata,
    spec: {
      schedule: '*/2 * * * *',
      concurrencyPolicy: 'Forbid',
      startingDeadlineSeconds: 120,
      successfulJobsHistoryLimit: 1,
      jobTemplate: {
        spec: {
          activeDeadlineSeconds: 300,
          backoffLimit: 0,
          template: {
            spec: {
              serviceAccountName: name,
              restartPolicy: 'Never',
              nodeSelector: { 'kubernetes.io/os': 'linux' },
              containers: [
                {
                  name: 'reaper',
                  image,
                  command: ['/bin/bash', '-c', script],
                  env: [{ name: 'API_SERVER', value: apiServer }],
                  resources: {
                    requests: { cpu: '10m', memory: '32Mi' },
                    limits: { cpu: '500m', memory: '128Mi' },
                  },
                  // OpenShift gives it a user, and refuses any other.
                  securityContext: lockedDown(),
                },
              ],
            },
          },
        },
      },
    },
  };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: home },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    cronJob,
  ];
}
