# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tower-breakglass-signer-glass
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
rules:
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
    verbs:
      - create
  - apiGroups:
      - breakglass.hangar.io
    resources:
      - statements
    verbs:
      - break-glass
