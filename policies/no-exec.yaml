# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-no-exec
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - CONNECT
        resources:
          - pods/exec
          - pods/attach
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - pods/ephemeralcontainers
    namespaceSelector:
      matchExpressions:
        - key: hangar.io/app
          operator: Exists
        - key: hangar.io/env
          operator: Exists
  matchConditions:
    - name: caller
      expression: request.userInfo.username != "system:serviceaccount:backstage:breakglass"
  variables:
    - name: operatorGroups
      expression: '["system:masters", "kubeadm:cluster-admins"]'
    - name: serviceAccounts
      expression: '["*"]'
    - name: inAppNamespace
      expression: |-
        namespaceObject.metadata.?labels[?"hangar.io/app"].orValue("") != "" &&
        namespaceObject.metadata.?labels[?"hangar.io/env"].orValue("") != ""
    - name: onGround
      expression: |-
        namespaceObject.metadata.?labels[?"hangar.io/tier"].orValue("ground") == "ground" &&
        !namespaceObject.metadata.?labels[?"hangar.io/approval"].hasValue() &&
        (namespaceObject.metadata.?labels[?"hangar.io/tier"].orValue("") == "ground" ||
         namespaceObject.metadata.?labels[?"hangar.io/ephemeral-env"].orValue("") == "true")
    - name: isOperator
      expression: request.userInfo.?groups.orValue([]).exists(group, group in variables.operatorGroups)
    - name: isListedAccount
      expression: |-
        request.userInfo.username.startsWith("system:serviceaccount:") &&
        variables.serviceAccounts.exists(name, name == "*" || name == request.userInfo.username)
  validations:
    - message: "exec, attach and debug are closed on Flight: ask for a break-glass session from the component's page in Backstage"
      expression: '!variables.inAppNamespace || variables.onGround || variables.isOperator || variables.isListedAccount'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-no-exec
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-no-exec
  matchResources:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: Exists
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-no-exec-warn
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-no-exec
  validationActions:
    - Warn
    - Audit
