# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-rolebinding
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
          - DELETE
        resources:
          - rolebindings
  matchConditions:
    - name: caller
      expression: request.userInfo.username == "system:serviceaccount:backstage:breakglass"
  variables:
    - name: onGround
      expression: |-
        namespaceObject.metadata.?labels[?"hangar.io/tier"].orValue("ground") == "ground" &&
        !namespaceObject.metadata.?labels[?"hangar.io/approval"].hasValue() &&
        (namespaceObject.metadata.?labels[?"hangar.io/tier"].orValue("") == "ground" ||
         namespaceObject.metadata.?labels[?"hangar.io/ephemeral-env"].orValue("") == "true")
    - name: requester
      expression: object.metadata.?annotations[?"hangar.io/breakglass-requester"].orValue("").trim().lowerAscii()
    - name: approver
      expression: object.metadata.?annotations[?"hangar.io/breakglass-approver"].orValue("").trim().lowerAscii()
    - name: glassBroken
      expression: object.metadata.?annotations[?"hangar.io/breakglass-glass-broken"].orValue("") == "true"
    - name: newGrant
      expression: request.operation == "CREATE" && !object.metadata.name.matches("^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-signed-[0-9a-f]{8}$")
    - name: needsWarrant
      expression: |-
        variables.newGrant &&
        !(namespaceObject.metadata.?labels[?"hangar.io/approval"].orValue("portal") in ["portal", "step-up"])
    - name: warrantText
      expression: object.metadata.?annotations[?"hangar.io/breakglass-warrant"].orValue("")
    - name: warrant
      expression: variables.warrantText.split(" ")
    - name: terms
      expression: variables.warrant[0].split(";")
    - name: alone
      expression: size(variables.warrant) == 3
    - name: firstAct
      expression: 'variables.alone ? "break-glass" : "request"'
    - name: lastSignedAt
      expression: int(variables.warrant[size(variables.warrant) - 1])
  validations:
    - message: a grant cannot be changed
      expression: request.operation != "UPDATE"
      reason: Forbidden
    - message: break-glass may delete only its own grants
      expression: |-
        request.operation != "DELETE" || (
        oldObject.metadata.name.matches("^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$") &&
        oldObject.metadata.?labels[?"app.kubernetes.io/managed-by"].orValue("") == "tower-breakglass" &&
        oldObject.roleRef.kind == "ClusterRole" &&
        oldObject.roleRef.name in ["tower-breakglass-debug-copy", "tower-breakglass-debug-live"] &&
        size(oldObject.?subjects.orValue([])) == 1 &&
        oldObject.subjects[0].kind == "ServiceAccount" &&
        oldObject.subjects[0].name == "breakglass" &&
        oldObject.subjects[0].?namespace.orValue("") == "backstage") || (
        oldObject.metadata.name.matches("^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-signed-[0-9a-f]{8}$") &&
        oldObject.metadata.?labels[?"app.kubernetes.io/managed-by"].orValue("") == "tower-breakglass" &&
        size(oldObject.?subjects.orValue([])) == 1 &&
        oldObject.subjects[0].kind == "ServiceAccount" &&
        oldObject.subjects[0].name == "tower-breakglass-witness" &&
        oldObject.subjects[0].?namespace.orValue("") == "tower-breakglass")
      reason: Forbidden
    - message: a witness binding must show the Role of its own name to tower-breakglass/tower-breakglass-witness alone, in an app's namespace, and must expire
      expression: |-
        request.operation != "CREATE" || variables.newGrant || (
        object.roleRef.kind == "Role" &&
        object.roleRef.name == object.metadata.name &&
        size(object.?subjects.orValue([])) == 1 &&
        object.subjects[0].kind == "ServiceAccount" &&
        object.subjects[0].name == "tower-breakglass-witness" &&
        object.subjects[0].?namespace.orValue("") == "tower-breakglass" &&
        namespaceObject.metadata.?labels[?"hangar.io/app"].orValue("") != "" &&
        namespaceObject.metadata.?labels[?"hangar.io/env"].orValue("") != "" &&
        object.metadata.?labels[?"app.kubernetes.io/managed-by"].orValue("") == "tower-breakglass" &&
        object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("").matches("^[0-9]{2}m$") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) >= duration("15m") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) <= duration("75m") &&
        size(object.metadata.?finalizers.orValue([])) == 0)
      reason: Forbidden
    - message: a grant must be named tower-breakglass-<session id>
      expression: |-
        !variables.newGrant || (
        object.metadata.name.matches("^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"))
      reason: Forbidden
    - message: a grant must bind one of the two debug roles
      expression: |-
        !variables.newGrant || (
        object.roleRef.kind == "ClusterRole" &&
        object.roleRef.name in ["tower-breakglass-debug-copy", "tower-breakglass-debug-live"])
      reason: Forbidden
    - message: a grant's only subject must be break-glass itself
      expression: |-
        !variables.newGrant || (
        size(object.?subjects.orValue([])) == 1 &&
        object.subjects[0].kind == "ServiceAccount" &&
        object.subjects[0].name == "breakglass" &&
        object.subjects[0].?namespace.orValue("") == "backstage")
      reason: Forbidden
    - message: a grant must be in an app's namespace, labelled hangar.io/app and hangar.io/env
      expression: |-
        !variables.newGrant || (
        namespaceObject.metadata.?labels[?"hangar.io/app"].orValue("") != "" &&
        namespaceObject.metadata.?labels[?"hangar.io/env"].orValue("") != "")
      reason: Forbidden
    - message: a grant must have no finalizer, which would keep it past its expiry
      expression: |-
        !variables.newGrant || (
        size(object.metadata.?finalizers.orValue([])) == 0)
      reason: Forbidden
    - message: a grant must name its requester
      expression: |-
        !variables.newGrant || (
        variables.requester != "")
      reason: Forbidden
    - message: nobody approves their own session
      expression: |-
        !variables.newGrant || (
        variables.approver != variables.requester)
      reason: Forbidden
    - message: a grant carries an approver or the glass-broken mark, never both
      expression: |-
        !variables.newGrant || (
        variables.approver == "" || !variables.glassBroken)
      reason: Forbidden
    - message: a grant on Flight needs an approver or the glass-broken mark
      expression: |-
        !variables.newGrant || (
        variables.onGround || variables.approver != "" || variables.glassBroken)
      reason: Forbidden
    - message: a grant must carry the label app.kubernetes.io/managed-by=tower-breakglass
      expression: |-
        !variables.newGrant || (
        object.metadata.?labels[?"app.kubernetes.io/managed-by"].orValue("") == "tower-breakglass")
      reason: Forbidden
    - message: 'a grant must expire: it needs the label cleanup.kyverno.io/ttl, from 15m to 75m'
      expression: |-
        !variables.newGrant || (
        object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("").matches("^[0-9]{2}m$") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) >= duration("15m") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) <= duration("75m"))
      reason: Forbidden
    - message: "this namespace is at the cluster level: it needs a warrant, with the requester's and an approver's sign-ins, or one person's for a broken glass"
      expression: |-
        !variables.needsWarrant || (
        variables.warrantText.matches("^breakglass[.]v2;session=[0-9a-f-]{36};cluster=[A-Za-z0-9%_.!~*'()-]+;namespace=[a-z0-9.-]{1,253};pod=[a-z0-9.-]{1,253};container=[a-z0-9.-]{1,253};workload=([A-Za-z0-9]+/[a-z0-9.-]{1,253})?;revision=[A-Za-z0-9._-]*;image=[A-Za-z0-9._:/@-]*;replaces=([0-9a-f-]{36})?;mode=(copy|live);hold=(true|false);restart=(true|false);processAccess=(true|false);processControl=(true|false);volumeAccess=(true|false);runAs=([1-9][0-9]{0,9}:[1-9][0-9]{0,9})?;network=[a-z0-9.-]{1,253};destinations=[a-z0-9_.:,\\[\\]-]*;downloads=(true|false);forwarding=(true|false);minutes=(15|30|60);requester=[!-:<-~]{1,254};reason=[0-9a-f]{64}( [!-:<-~]{1,254} [1-9][0-9]{0,10}){1,2}$"))
      reason: Forbidden
    - message: the warrant is for another namespace
      expression: |-
        !variables.needsWarrant || (
        variables.terms[3].substring(10) == request.namespace)
      reason: Forbidden
    - message: the warrant must be signed by its requester, and approved by someone else
      expression: |-
        !variables.needsWarrant || (
        variables.warrant[1] == variables.terms[22].substring(10) &&
        (variables.alone || variables.warrant[3] != variables.warrant[1]))
      reason: Forbidden
    - message: 'the witness is allowed a statement that nobody made: remove whatever gives tower-breakglass/tower-breakglass-witness wider rights'
      expression: |-
        !variables.needsWarrant || (
        !authorizer.serviceAccount("tower-breakglass", "tower-breakglass-witness")
          .group("breakglass.hangar.io").resource("statements").namespace(request.namespace)
          .name(variables.warrant[0] + " " + "nobody 0").check(variables.firstAct).allowed() &&
        !authorizer.serviceAccount("tower-breakglass", "tower-breakglass-witness")
          .group("breakglass.hangar.io").resource("statements").namespace(request.namespace)
          .name(variables.warrant[0] + " " + "nobody 0").check("approve").allowed())
      reason: Forbidden
    - message: the requester has not signed in for these terms
      expression: |-
        !variables.needsWarrant || (
        variables.alone || authorizer.serviceAccount("tower-breakglass", "tower-breakglass-witness")
          .group("breakglass.hangar.io").resource("statements").namespace(request.namespace)
          .name(variables.warrant[0] + " " + variables.warrant[1] + " " + variables.warrant[2]).check("request").allowed())
      reason: Forbidden
    - message: the approver has not signed in for these terms
      expression: |-
        !variables.needsWarrant || (
        variables.alone || authorizer.serviceAccount("tower-breakglass", "tower-breakglass-witness")
          .group("breakglass.hangar.io").resource("statements").namespace(request.namespace)
          .name(variables.warrant[0] + " " + variables.warrant[3] + " " + variables.warrant[4]).check("approve").allowed())
      reason: Forbidden
    - message: the person who breaks the glass has not signed in for these terms
      expression: |-
        !variables.needsWarrant || (
        !variables.alone || authorizer.serviceAccount("tower-breakglass", "tower-breakglass-witness")
          .group("breakglass.hangar.io").resource("statements").namespace(request.namespace)
          .name(variables.warrant[0] + " " + variables.warrant[1] + " " + variables.warrant[2]).check("break-glass").allowed())
      reason: Forbidden
    - message: the request had lapsed when it was approved
      expression: |-
        !variables.needsWarrant || (
        variables.lastSignedAt <= int(variables.warrant[2]) + 2130)
      reason: Forbidden
    - message: the warrant is for another session
      expression: |-
        !variables.needsWarrant || (
        object.metadata.name == "tower-breakglass-" + variables.terms[1].substring(8))
      reason: Forbidden
    - message: the warrant is for another mode
      expression: |-
        !variables.needsWarrant || (
        object.roleRef.name == "tower-breakglass-debug-" + variables.terms[10].substring(5))
      reason: Forbidden
    - message: the grant would last longer than was signed for
      expression: |-
        !variables.needsWarrant || (
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")).getSeconds() <= int(variables.terms[21].substring(8)) * 60 + 900)
      reason: Forbidden
    - message: a grant carries the glass-broken mark exactly when one person signed alone
      expression: |-
        !variables.needsWarrant || (
        variables.glassBroken == variables.alone)
      reason: Forbidden
    - message: the approval has lapsed
      expression: |-
        !variables.needsWarrant || (
        int(timestamp(object.metadata.creationTimestamp)) <= variables.lastSignedAt + 630)
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-rolebinding
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-rolebinding
  validationActions:
    - Deny
