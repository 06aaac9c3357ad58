# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-pod-evict
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  failurePolicy: Fail
  paramKind:
    apiVersion: v1
    kind: Pod
  matchConstraints:
    resourceRules:
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods/eviction
  matchConditions:
    - name: caller
      expression: request.userInfo.username == "system:serviceaccount:backstage:breakglass"
  validations:
    - message: break-glass may evict only a pod that carries a debug container
      expression: |-
        params.metadata.name != request.name ||
        params.spec.?ephemeralContainers.orValue([]).exists(c, c.name.matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"))
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-pod-evict
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-pod-evict
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  validationActions:
    - Deny
