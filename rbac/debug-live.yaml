# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tower-breakglass-debug-live
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
rules:
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - ''
    resources:
      - pods/eviction
    verbs:
      - create
  - apiGroups:
      - ''
    resources:
      - pods/ephemeralcontainers
    verbs:
      - get
      - patch
      - update
  - apiGroups:
      - ''
    resources:
      - pods/attach
      - pods/portforward
    verbs:
      - get
      - create
  - apiGroups:
      - ''
    resources:
      - pods/log
    verbs:
      - get
