# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tower-breakglass-reader
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
rules:
  - apiGroups:
      - ''
    resources:
      - namespaces
      - pods
      - events
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ''
    resources:
      - limitranges
    verbs:
      - list
  - apiGroups:
      - ''
    resources:
      - services
      - replicationcontrollers
    verbs:
      - list
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - list
  - apiGroups:
      - networking.k8s.io
    resources:
      - networkpolicies
    verbs:
      - get
      - list
  - apiGroups:
      - apps
    resources:
      - replicasets
      - deployments
      - statefulsets
      - daemonsets
    verbs:
      - get
      - list
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - get
      - list
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
    verbs:
      - get
    resourceNames:
      - tower-breakglass-rolebinding
      - tower-breakglass-attestation
      - tower-breakglass-attestation-delete
      - tower-breakglass-debug-container
      - tower-breakglass-copy-pod
      - tower-breakglass-pod-annotate
      - tower-breakglass-pod-delete
      - tower-breakglass-pod-evict
      - tower-breakglass-pod-portforward
      - tower-breakglass-no-exec
      - tower-breakglass-no-exec-warn
      - tower-breakglass-no-exec-portal
      - tower-breakglass-reaper
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    verbs:
      - get
    resourceNames:
      - tower-breakglass-binder
      - tower-breakglass-reader
      - tower-breakglass-reaper
      - tower-breakglass-debug-copy
      - tower-breakglass-debug-live
      - tower-breakglass-signer-owner
      - tower-breakglass-signer-responder
      - tower-breakglass-signer-glass
      - tower-breakglass-signer-admin
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterrolebindings
    verbs:
      - get
    resourceNames:
      - tower-breakglass-binder
      - tower-breakglass-reader
      - tower-breakglass-reaper
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterrolebindings
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tower-breakglass-reader
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tower-breakglass-reader
subjects:
  - kind: ServiceAccount
    namespace: backstage
    name: breakglass
