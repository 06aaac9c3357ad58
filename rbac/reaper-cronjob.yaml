# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: v1
kind: Namespace
metadata:
  name: tower-breakglass
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tower-breakglass-reaper
  namespace: tower-breakglass
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '0'
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tower-breakglass-reaper
  namespace: tower-breakglass
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '0'
spec:
  schedule: '*/2 * * * *'
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      activeDeadlineSeconds: 300
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: tower-breakglass-reaper
          restartPolicy: Never
          nodeSelector:
            kubernetes.io/os: linux
          containers:
            - name: reaper
              image: registry.example/tower-breakglass-debug@sha256:0000000000000000000000000000000000000000000000000000000000000000
              command:
                - /bin/bash
                - '-c'
                - |
                  set -euo pipefail
                  account=/var/run/secrets/kubernetes.io/serviceaccount
                  host=$KUBERNETES_SERVICE_HOST
                  if [[ $host == *:* ]]; then host="[$host]"; fi
                  server=$API_SERVER
                  if [[ -z $server ]]; then server="https://$host:$KUBERNETES_SERVICE_PORT"; fi
                  # The policy judges a scheduled run by the minute that it was due.
                  scheduled='^tower-breakglass-reaper-([0-9]{8})-'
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
                        --data-urlencode 'labelSelector=app.kubernetes.io/managed-by=tower-breakglass' \
                        --header 'Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1')
                      expired=$(printf %s "$page" | jq --raw-output --argjson now "$now" --arg names "$names" '
                        .items[]?.metadata | select(.name | test($names))
                        | (.labels["cleanup.kyverno.io/ttl"] // "" | capture("^(?<count>[0-9]+)(?<unit>[smh])$")) as $ttl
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

                  reap apis/rbac.authorization.k8s.io/v1 rolebindings '^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-signed-[0-9a-f]{8}$'
                  reap apis/rbac.authorization.k8s.io/v1 roles '^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-signed-[0-9a-f]{8}$'
                  reap api/v1 pods '^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'
                  exit "$failed"
              env:
                - name: API_SERVER
                  value: ''
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
                limits:
                  cpu: 500m
                  memory: 128Mi
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                seccompProfile:
                  type: RuntimeDefault
