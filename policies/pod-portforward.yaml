# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-pod-portforward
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
          - CONNECT
        resources:
          - pods/portforward
  matchConditions:
    - name: caller
      expression: request.userInfo.username == "system:serviceaccount:backstage:breakglass"
  validations:
    - message: break-glass may port-forward only to a pod with a running debug container that has downloads or forwarding
      expression: |-
        params.metadata.name != request.name ||
        params.spec.?containers.orValue([]).exists(c, c.name.matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$") &&
        c.?args.orValue([]).exists(a, a in ["--downloads=true", "--forwarding=true"]) &&
        !params.?status.?containerStatuses.orValue([]).exists(s, s.name == c.name && !s.?state.?running.hasValue())) ||
        params.spec.?ephemeralContainers.orValue([]).exists(c, c.name.matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$") &&
        c.?args.orValue([]).exists(a, a in ["--downloads=true", "--forwarding=true"]) &&
        !params.?status.?ephemeralContainerStatuses.orValue([]).exists(s, s.name == c.name && !s.?state.?running.hasValue()))
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-pod-portforward
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-pod-portforward
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  validationActions:
    - Deny
