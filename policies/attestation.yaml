# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-attestation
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
        resources:
          - roles
          - clusterroles
  matchConditions:
    - name: signer-or-statement
      expression: |-
        request.userInfo.username.startsWith("breakglass-signer:") || (
        has(object.rules) && dyn(object.rules) != null && object.rules.exists(rule,
          rule.?resourceNames.orValue([]).exists(name, name.startsWith("breakglass.v2;"))) &&
        (request.operation == "CREATE" || object.?rules != oldObject.?rules))
  variables:
    - name: person
      expression: request.userInfo.username.substring(size("breakglass-signer:"))
    - name: statement
      expression: request.userInfo.?extra[?"breakglass.hangar.io/statement"].orValue([""])[0]
    - name: signedInAt
      expression: request.userInfo.?extra[?"breakglass.hangar.io/signed-in-at"].orValue([""])[0]
    - name: act
      expression: variables.statement.split(":")[0]
    - name: termsText
      expression: variables.statement.substring(size(variables.act) + 1)
    - name: terms
      expression: variables.termsText.split(";")
  validations:
    - message: only the person who signed in for a statement may write a Role that names it
      expression: |-
        request.userInfo.username.startsWith("breakglass-signer:") &&
        request.operation == "CREATE" &&
        request.resource.resource == "roles"
      reason: Forbidden
    - message: this sign-in was not made for a statement
      expression: |-
        variables.statement.matches("^(request|approve|break-glass):breakglass[.]v2;session=[0-9a-f-]{36};cluster=[A-Za-z0-9%_.!~*'()-]+;namespace=[a-z0-9.-]{1,253};pod=[a-z0-9.-]{1,253};container=[a-z0-9.-]{1,253};workload=([A-Za-z0-9]+/[a-z0-9.-]{1,253})?;revision=[A-Za-z0-9._-]*;image=[A-Za-z0-9._:/@-]*;replaces=([0-9a-f-]{36})?;mode=(copy|live);hold=(true|false);restart=(true|false);processAccess=(true|false);processControl=(true|false);volumeAccess=(true|false);runAs=([1-9][0-9]{0,9}:[1-9][0-9]{0,9})?;network=[a-z0-9.-]{1,253};destinations=[a-z0-9_.:,\\[\\]-]*;downloads=(true|false);forwarding=(true|false);minutes=(15|30|60);requester=[!-:<-~]{1,254};reason=[0-9a-f]{64}$") &&
        variables.person.matches("^[!-:<-~]{1,254}$") &&
        variables.signedInAt.matches("^[1-9][0-9]{0,10}$")
      reason: Forbidden
    - message: the Role must say exactly what was signed in for, by whom and when
      expression: |-
        size(object.?rules.orValue([])) == 1 &&
        object.rules[0].apiGroups == ["breakglass.hangar.io"] &&
        object.rules[0].resources == ["statements"] &&
        object.rules[0].verbs == [variables.act] &&
        object.rules[0].?resourceNames.orValue([]) == [variables.termsText + " " + variables.person + " " + variables.signedInAt]
      reason: Forbidden
    - message: the Role must be in the app's namespace that was signed for
      expression: |-
        request.namespace == variables.terms[3].substring(10) &&
        namespaceObject.metadata.?labels[?"hangar.io/app"].orValue("") != "" &&
        namespaceObject.metadata.?labels[?"hangar.io/env"].orValue("") != ""
      reason: Forbidden
    - message: only the requester requests or breaks the glass, and only someone else approves
      expression: (variables.person == variables.terms[22].substring(10)) == (variables.act != "approve")
      reason: Forbidden
    - message: only an owner of the app, or an admin, breaks its glass
      expression: |-
        variables.act != "break-glass" ||
        authorizer.group("breakglass.hangar.io").resource("statements").namespace(request.namespace).check("approve").allowed()
      reason: Forbidden
    - message: a sign-in cannot be dated ahead
      expression: int(variables.signedInAt) <= int(timestamp(object.metadata.creationTimestamp)) + 30
      reason: Forbidden
    - message: 'the Role must be named for its session, and must expire: it needs the label cleanup.kyverno.io/ttl, from 15m to 75m, and no finalizer'
      expression: |-
        object.metadata.name.matches("^tower-breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-signed-[0-9a-f]{8}$") &&
        object.metadata.?labels[?"app.kubernetes.io/managed-by"].orValue("") == "tower-breakglass" &&
        object.metadata.name.startsWith("tower-breakglass-" + variables.terms[1].substring(8)) &&
        object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("").matches("^[0-9]{2}m$") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) >= duration("15m") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) <= duration("75m") &&
        size(object.metadata.?finalizers.orValue([])) == 0
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-attestation
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-attestation
  validationActions:
    - Deny
