# Rendered by `breakglass manifests`. Change its options, not this file.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tower-breakglass-copy-pod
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
          - CREATE
        resources:
          - pods
  matchConditions:
    - name: caller
      expression: request.userInfo.username == "system:serviceaccount:backstage:breakglass"
  variables:
    - name: containers
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
    - name: shells
      expression: variables.containers.filter(c, c.name.matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"))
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
    - message: a copy must set automountServiceAccountToken to false
      expression: '!object.spec.?automountServiceAccountToken.orValue(true)'
      reason: Forbidden
    - message: a copy must not use the node's namespaces
      expression: |-
        !object.spec.?hostNetwork.orValue(false) &&
        !object.spec.?hostPID.orValue(false) &&
        !object.spec.?hostIPC.orValue(false)
      reason: Forbidden
    - message: a copy must not use the node's ports
      expression: variables.containers.all(c, c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0))
      reason: Forbidden
    - message: a copy must have no host path, directly attached disk or claim of its own
      expression: |-
        object.spec.?volumes.orValue([]).all(v,
        has(v.configMap) ||
        has(v.secret) ||
        has(v.image) ||
        has(v.downwardAPI) ||
        has(v.projected) ||
        has(v.emptyDir) ||
        has(v.persistentVolumeClaim) ||
        has(v.csi) ||
        has(v.nfs))
      reason: Forbidden
    - message: a copy's claims and shared storage must be read-only
      expression: |-
        object.spec.?volumes.orValue([]).all(v,
        (!has(v.persistentVolumeClaim) || v.persistentVolumeClaim.?readOnly.orValue(false)) &&
        (!has(v.nfs) || v.nfs.?readOnly.orValue(false)) &&
        (!has(v.csi) || v.csi.?readOnly.orValue(false)))
      reason: Forbidden
    - message: nothing in a copy may be privileged
      expression: |-
        object.spec.?securityContext.?seccompProfile.?type.orValue("") != "Unconfined" &&
        object.spec.?securityContext.?appArmorProfile.?type.orValue("") != "Unconfined" &&
        object.spec.?securityContext.?seLinuxOptions.?type.orValue("") in ["", "container_t"] &&
        !object.spec.?securityContext.?windowsOptions.?hostProcess.orValue(false) &&
        variables.containers.all(c,
        !c.?securityContext.?privileged.orValue(false) &&
        c.?securityContext.?capabilities.?add.orValue([]).all(name, name in ["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"]) &&
        size(c.?volumeDevices.orValue([])) == 0 &&
        c.?securityContext.?seccompProfile.?type.orValue("") != "Unconfined" &&
        c.?securityContext.?appArmorProfile.?type.orValue("") != "Unconfined" &&
        c.?securityContext.?seLinuxOptions.?type.orValue("") in ["", "container_t"] &&
        !c.?securityContext.?windowsOptions.?hostProcess.orValue(false) &&
        c.?securityContext.?procMount.orValue("Default") == "Default")
      reason: Forbidden
    - message: a copy must not have a system priority class
      expression: '!object.spec.?priorityClassName.orValue("").startsWith("system-")'
      reason: Forbidden
    - message: a copy must not hold up the deletion of an owner
      expression: object.metadata.?ownerReferences.orValue([]).all(owner, !owner.?blockOwnerDeletion.orValue(false))
      reason: Forbidden
    - message: a copy must have one debug container, named as the pod is
      expression: |-
        size(variables.shells) == 1 &&
        object.spec.containers.exists(c, c.name == object.metadata.name)
      reason: Forbidden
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
    - message: 'break-glass may create only a copy: a pod named breakglass-<session id>, labelled app.kubernetes.io/managed-by=tower-breakglass and hangar.io/breakglass-copy=true'
      expression: |-
        object.metadata.name.matches("^breakglass-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$") &&
        object.metadata.?labels[?"app.kubernetes.io/managed-by"].orValue("") == "tower-breakglass" &&
        object.metadata.?labels[?"hangar.io/breakglass-copy"].orValue("") == "true"
      reason: Forbidden
    - message: 'a copy must expire: it needs the label cleanup.kyverno.io/ttl, from 15m to 75m'
      expression: |-
        object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("").matches("^[0-9]{2}m$") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) >= duration("15m") &&
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")) <= duration("75m")
      reason: Forbidden
    - message: a copy must never restart, and must have an activeDeadlineSeconds within its expiry
      expression: |-
        object.spec.?restartPolicy.orValue("") == "Never" &&
        object.spec.containers.all(c, !has(c.restartPolicy)) &&
        has(object.spec.activeDeadlineSeconds) &&
        object.spec.activeDeadlineSeconds <= duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")).getSeconds() &&
        object.spec.?terminationGracePeriodSeconds.orValue(30) <= 300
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
        variables.terms[10].substring(5) == "copy")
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
        size(variables.shells[0].?volumeMounts.orValue([])) == 0 || (variables.terms[15].substring(13) == "true" && (!(dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([]))).exists(app,
          app.name == variables.terms[5].substring(10) && true) ||
        (dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([]))).exists(app,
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
        variables.terms[17].substring(8) != "none" || "--network=none" in variables.shells[0].args)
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
        "--fallback=none" in variables.shells[0].args ||
        variables.terms[14].substring(15) == "true" ||
        (variables.terms[11].substring(5) == "true" && variables.terms[13].substring(14) == "false"))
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
        object.metadata.?annotations[?"hangar.io/breakglass-original"].orValue("") == variables.terms[4].substring(4) ||
        (variables.terms[6].substring(9) != "" && object.metadata.?annotations[?"hangar.io/breakglass-workload"].orValue("") == variables.terms[6].substring(9)))
      reason: Forbidden
    - message: nobody signed for this network
      expression: |-
        !variables.needsWarrant || (
        object.metadata.?labels[?"hangar.io/breakglass-egress"].orValue("") == variables.terms[17].substring(8))
      reason: Forbidden
    - message: nobody signed for a copy in which the app runs
      expression: |-
        !variables.needsWarrant || (
        variables.terms[11].substring(5) == "false" ||
        variables.containers.all(c, c.name != variables.terms[5].substring(10) || c.?command.orValue([]) == ["/.breakglass/breakglass-supervisor", "hold"]))
      reason: Forbidden
    - message: the copy would last longer than was signed for
      expression: |-
        !variables.needsWarrant || (
        duration(object.metadata.?labels[?"cleanup.kyverno.io/ttl"].orValue("")).getSeconds() <= int(variables.terms[21].substring(8)) * 60 + 900)
      reason: Forbidden
    - message: the approval has lapsed
      expression: |-
        !variables.needsWarrant || (
        int(timestamp(object.metadata.creationTimestamp)) <= variables.lastSignedAt + 630 + 300)
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tower-breakglass-copy-pod
  labels:
    app.kubernetes.io/managed-by: tower-breakglass
  annotations:
    argocd.argoproj.io/sync-wave: '-2'
spec:
  policyName: tower-breakglass-copy-pod
  validationActions:
    - Deny
