# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-debug-container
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
          - UPDATE
        resources:
          - pods/ephemeralcontainers
  matchConditions:
    - name: caller
      expression: request.userInfo.username == "system:serviceaccount:backstage:breakglass"
  variables:
    - name: shells
      expression: |-
        object.spec.?ephemeralContainers.orValue([]).filter(c,
        !oldObject.spec.?ephemeralContainers.orValue([]).exists(old, old.name == c.name))
    - name: closedVolumes
      expression: |-
        object.spec.?volumes.orValue([]).filter(v,
          has(v.hostPath) ||
          v.?projected.?sources.orValue([]).exists(s, has(s.serviceAccountToken) || has(s.podCertificate)) ||
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c, c.?volumeMounts.orValue([]).exists(m,
            m.name == v.name && m.mountPath == "/var/run/secrets/kubernetes.io/serviceaccount"))
        ).map(v, v.name)
    - name: needsWarrant
      expression: |-
        size(variables.shells) > 0 &&
        !(namespaceObject.metadata.?labels[?"hangar.io/approval"].orValue("portal") in ["portal", "step-up"])
    - name: warrantText
      expression: (variables.shells[0].?args.orValue([]).filter(a, a.startsWith("--warrant=")) + ["--warrant="])[0].substring(10)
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
    - name: limits
      expression: variables.shells[0].?args.orValue([]).filter(a, a.startsWith("--limit="))
    - name: uidRange
      expression: namespaceObject.metadata.?annotations[?"openshift.io/sa.scc.uid-range"].orValue("")
    - name: defaultUser
      expression: |-
        !variables.uidRange.matches("^[1-9][0-9]{0,9}[-/][1-9][0-9]{0,9}$") ? 65532 :
        variables.uidRange.contains("-") ? int(variables.uidRange.split("-")[1]) :
        int(variables.uidRange.split("/")[0]) + int(variables.uidRange.split("/")[1]) - 1
  validations:
    - message: a debug container must be named breakglass-<session id>
      expression: |-
        variables.shells.all(c,
        (c.name.endsWith("-user") ? c.name.substring(0, size(c.name) - 5) : c.name).matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"))
      reason: Forbidden
    - message: a debug container must run the pinned image, registry.example/tower-breakglass-debug@sha256:0000000000000000000000000000000000000000000000000000000000000000
      expression: |-
        variables.shells.all(c,
        c.image == "registry.example/tower-breakglass-debug@sha256:0000000000000000000000000000000000000000000000000000000000000000")
      reason: Forbidden
    - message: a debug container must run the supervisor, and no hook or probe
      expression: |-
        variables.shells.all(c,
        c.?command.orValue([]) == ["/usr/local/bin/breakglass-supervisor", "serve"] &&
        !has(c.lifecycle) &&
        !has(c.livenessProbe) &&
        !has(c.readinessProbe) &&
        !has(c.startupProbe))
      reason: Forbidden
    - message: a debug container must have no env or envFrom, but for a time zone and New Relic's metadata
      expression: |-
        variables.shells.all(c,
        c.?env.orValue([]).all(e, e.name.matches("^(TZ|NEW_RELIC_METADATA_[A-Z_]+)$") &&
        (!has(e.valueFrom) || e.valueFrom.?fieldRef.?fieldPath.orValue("") in ["metadata.name", "metadata.namespace", "spec.nodeName"])) &&
        size(c.?envFrom.orValue([])) == 0)
      reason: Forbidden
    - message: a debug container must set a user and a group that are not root
      expression: |-
        variables.shells.all(c,
        c.?securityContext.?runAsNonRoot.orValue(false) &&
        c.?securityContext.?runAsUser.orValue(0) != 0 &&
        c.?securityContext.?runAsGroup.orValue(0) != 0)
      reason: Forbidden
    - message: a debug container must have a read-only root filesystem
      expression: |-
        variables.shells.all(c,
        c.?securityContext.?readOnlyRootFilesystem.orValue(false) &&
        c.?terminationMessagePath.orValue("") == "/root/termination-log")
      reason: Forbidden
    - message: a debug container must not be privileged or allow privilege escalation
      expression: |-
        variables.shells.all(c,
        !c.?securityContext.?privileged.orValue(false) &&
        !c.?securityContext.?allowPrivilegeEscalation.orValue(true))
      reason: Forbidden
    - message: a debug container must drop all capabilities and add none
      expression: |-
        variables.shells.all(c,
        "ALL" in c.?securityContext.?capabilities.?drop.orValue([]) &&
        size(c.?securityContext.?capabilities.?add.orValue([])) == 0)
      reason: Forbidden
    - message: a debug container must have the RuntimeDefault seccomp profile, and lift no other confinement
      expression: |-
        variables.shells.all(c,
        c.?securityContext.?seccompProfile.?type.orValue("") == "RuntimeDefault" &&
        c.?securityContext.?seccompProfile.?type.orValue("") != "Unconfined" &&
        c.?securityContext.?appArmorProfile.?type.orValue("") != "Unconfined" &&
        c.?securityContext.?seLinuxOptions.?type.orValue("") in ["", "container_t"] &&
        !c.?securityContext.?windowsOptions.?hostProcess.orValue(false) &&
        c.?securityContext.?procMount.orValue("Default") == "Default")
      reason: Forbidden
    - message: a debug container's mounts must be read-only
      expression: |-
        variables.shells.all(c,
        c.?volumeMounts.orValue([]).all(m,
        m.?readOnly.orValue(false) &&
        m.?mountPropagation.orValue("None") == "None"))
      reason: Forbidden
    - message: a debug container must have no block device
      expression: |-
        variables.shells.all(c,
        size(c.?volumeDevices.orValue([])) == 0)
      reason: Forbidden
    - message: a debug container must not mount a service account token or a host path
      expression: |-
        variables.shells.all(c,
        c.?volumeMounts.orValue([]).all(m,
        !(m.name in variables.closedVolumes)))
      reason: Forbidden
    - message: a debug container's mounts must be under /mnt/app or /mnt/volumes
      expression: |-
        variables.shells.all(c,
        c.?volumeMounts.orValue([]).all(m,
        m.mountPath.matches("^(/mnt/app|/mnt/volumes)/") &&
        !(".." in m.mountPath.split("/"))))
      reason: Forbidden
    - message: process access needs the session's id in the pod's annotation hangar.io/breakglass-process-access
      expression: |-
        variables.shells.all(c,
        (c.?targetContainerName.orValue("") == "" && !object.spec.?shareProcessNamespace.orValue(false)) ||
        (c.name.endsWith("-user") ? c.name.substring(0, size(c.name) - 5) : c.name) == "breakglass-" + object.metadata.?annotations[?"hangar.io/breakglass-process-access"].orValue(""))
      reason: Forbidden
    - message: a debug container must not join a pod that shares the node's processes or memory
      expression: |-
        !object.spec.?hostPID.orValue(false) &&
        !object.spec.?hostIPC.orValue(false)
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
        size(variables.shells) == 1 &&
        (variables.shells[0].name.endsWith("-user") ? variables.shells[0].name.substring(0, size(variables.shells[0].name) - 5) : variables.shells[0].name) == "breakglass-" + variables.terms[1].substring(8))
      reason: Forbidden
    - message: the warrant is for another mode
      expression: |-
        !variables.needsWarrant || (
        variables.terms[10].substring(5) == "live")
      reason: Forbidden
    - message: nobody signed for process access to this container
      expression: |-
        !variables.needsWarrant || (
        (variables.terms[13].substring(14) == "true" && variables.shells[0].?targetContainerName.orValue("") in ["", variables.terms[5].substring(10)]) ||
        (variables.shells[0].?targetContainerName.orValue("") == "" && !object.spec.?shareProcessNamespace.orValue(false)))
      reason: Forbidden
    - message: nobody signed for access to these volumes
      expression: |-
        !variables.needsWarrant || (
        size(variables.shells[0].?volumeMounts.orValue([])) == 0 || (variables.terms[15].substring(13) == "true" && ((dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([]))).exists(app,
          app.name == variables.terms[5].substring(10) && variables.shells[0].volumeMounts.all(m, app.?volumeMounts.orValue([]).exists(own, own.name == m.name))))))
      reason: Forbidden
    - message: nobody signed for a shell with the app's user
      expression: |-
        !variables.needsWarrant || (
        variables.terms[13].substring(14) == "true" || variables.terms[15].substring(13) == "true" ||
        (variables.shells[0].securityContext.runAsUser in [65532, variables.defaultUser] && variables.shells[0].securityContext.runAsGroup == 65532))
      reason: Forbidden
    - message: nobody signed for a shell with this user
      expression: |-
        !variables.needsWarrant || (
        variables.terms[16].substring(6) in ["", string(variables.shells[0].securityContext.runAsUser) + ":" + string(variables.shells[0].securityContext.runAsGroup)])
      reason: Forbidden
    - message: nobody signed for this network
      expression: |-
        !variables.needsWarrant || (
        variables.terms[17].substring(8) == "pod" || "--network=none" in variables.shells[0].args)
      reason: Forbidden
    - message: nobody signed for these destinations
      expression: |-
        !variables.needsWarrant || (
        "--destinations=" + variables.terms[18].substring(13) in variables.shells[0].args)
      reason: Forbidden
    - message: nobody signed for process control
      expression: |-
        !variables.needsWarrant || (
        variables.terms[14].substring(15) == "true" || "--process-control=false" in variables.shells[0].args)
      reason: Forbidden
    - message: nobody signed for downloads
      expression: |-
        !variables.needsWarrant || (
        variables.terms[19].substring(10) == "true" || variables.shells[0].?args.orValue([]).filter(a, a.startsWith("--downloads=")) == ["--downloads=false"])
      reason: Forbidden
    - message: nobody signed for forwarding
      expression: |-
        !variables.needsWarrant || (
        variables.terms[20].substring(11) == "true" || variables.shells[0].?args.orValue([]).filter(a, a.startsWith("--forwarding=")) == ["--forwarding=false"])
      reason: Forbidden
    - message: these terms do not hold without the broker
      expression: |-
        !variables.needsWarrant || (
        "--fallback=none" in variables.shells[0].args)
      reason: Forbidden
    - message: the shell's --limit is later than was signed for
      expression: |-
        !variables.needsWarrant || (
        size(variables.limits) == 1 &&
        variables.limits[0].matches("^--limit=[0-9]{1,11}$") &&
        int(variables.limits[0].substring(8)) <= variables.lastSignedAt + 630 + int(variables.terms[21].substring(8)) * 60 + 900)
      reason: Forbidden
    - message: the warrant is for another pod
      expression: |-
        !variables.needsWarrant || (
        oldObject.metadata.name == variables.terms[4].substring(4) || (
        oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
        owner.?controller.orValue(false) &&
        owner.kind in ["ReplicaSet", "ReplicationController"] &&
        (variables.terms[6].substring(9) == owner.kind + "/" + owner.name ||
        variables.terms[6].substring(9) + "-" + oldObject.metadata.?labels[?"pod-template-hash"].orValue("") == "Deployment/" + owner.name ||
        variables.terms[6].substring(9) + "-" + oldObject.metadata.?labels[?"rollouts-pod-template-hash"].orValue("") == "Rollout/" + owner.name)) &&
        variables.terms[8].substring(6) != "" &&
        !oldObject.metadata.name.matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")))
      reason: Forbidden
    - message: the warrant is for another image
      expression: |-
        !variables.needsWarrant || (
        variables.terms[8].substring(6) == "" || (dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([]))).exists(app,
          app.name == variables.terms[5].substring(10) && app.image == variables.terms[8].substring(6)))
      reason: Forbidden
    - message: the warrant is for a pod of another template
      expression: |-
        !variables.needsWarrant || (
        (variables.terms[13].substring(14) == "false" &&
        variables.terms[15].substring(13) == "false" &&
        !oldObject.spec.?hostNetwork.orValue(false)) ||
        ([oldObject.metadata.?labels[?"pod-template-hash"].orValue(""), oldObject.metadata.?labels[?"rollouts-pod-template-hash"].orValue(""), oldObject.metadata.?labels[?"controller-revision-hash"].orValue("")].filter(value, value != "") + [oldObject.metadata.uid])[0] == variables.terms[7].substring(9) ||
        (variables.terms[7].substring(9) == "" && oldObject.metadata.name == variables.terms[4].substring(4)))
      reason: Forbidden
    - message: the warrant replaces another person's session
      expression: |-
        !variables.needsWarrant || (
        oldObject.spec.?ephemeralContainers.orValue([]).all(c,
          c.name != "breakglass-" + variables.terms[9].substring(9) ||
          c.?args.orValue([]).exists(a, a.startsWith("--warrant=") && a.contains(";requester=" + variables.terms[22].substring(10) + ";"))))
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-debug-container
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-debug-container
  validationActions:
    - Deny
