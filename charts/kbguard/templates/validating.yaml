{{- $rules := ne (include "kbguard.mode" .Values.rules.mode) "off" }}
{{- range .Values.rules.overrides }}
{{- $rules = or $rules (ne (include "kbguard.mode" .) "off") }}
{{- end }}
{{- $unguarded := list }}
{{- $guarded := list }}
{{- range $namespace, $mode := .Values.guards.namespaces }}
{{- if eq (include "kbguard.mode" $mode) "off" }}
{{- $unguarded = append $unguarded $namespace }}
{{- else }}
{{- $guarded = append $guarded $namespace }}
{{- end }}
{{- end }}
{{- $everywhere := ne (include "kbguard.mode" .Values.guards.mode) "off" }}
{{- $guard := print
      (include "kbguard.webhook" (list . "guard" "Ignore")) "\n"
      (include "kbguard.namespaces" (list . $unguarded (ternary list $guarded $everywhere))) }}
{{- if or $rules $everywhere $guarded }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "kbguard.configuration" . | nindent 2 }}
# All of these fail open.
webhooks:
  {{- if $rules }}
  - name: validate.kbguard.io
    {{- include "kbguard.webhook" (list . "validate" "Ignore") | nindent 4 }}
    rules:
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [componentdefinitions, componentversions, clusterdefinitions, shardingdefinitions, sidecardefinitions]
      - apiGroups: [parameters.kubeblocks.io]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [parametersdefinitions, paramconfigrenderers]
      - apiGroups: [dataprotection.kubeblocks.io]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [actionsets, backuppolicytemplates]
      - {apiGroups: [operations.kubeblocks.io], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [opsdefinitions]}
      # A change to a running Cluster may be a repair, so only the guards judge that.
      - {apiGroups: [apps.kubeblocks.io], apiVersions: [v1], operations: [CREATE], resources: [clusters]}
      - {apiGroups: [operations.kubeblocks.io], apiVersions: [v1alpha1], operations: [CREATE], resources: [opsrequests]}
    matchConditions:
      - name: is-not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
  {{- end }}
  {{- if or $everywhere $guarded }}
  - name: specs.guard.kbguard.io
    {{- $guard | nindent 4 }}
    rules:
      - apiGroups: [operations.kubeblocks.io]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [opsrequests]
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [clusters]
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [rollouts]
      - apiGroups: [workloads.kubeblocks.io]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [instancesets/scale]
      - apiGroups: [zookeeper.pravega.io]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [zookeeperclusters, zookeeperclusters/scale]
    matchConditions:
      - name: is-not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
      - name: changes-the-spec-or-the-override
        expression: |-
          request.operation == 'CREATE' || {{ include "kbguard.specChanges" . }}
          || (has(object.metadata.annotations) && 'kbguard.io/override' in object.metadata.annotations)
  - name: workloads.guard.kbguard.io
    {{- $guard | nindent 4 }}
    rules:
      - {apiGroups: [apps.kubeblocks.io], apiVersions: [v1], operations: [UPDATE], resources: [components]}
      - {apiGroups: [workloads.kubeblocks.io], apiVersions: [v1], operations: [UPDATE], resources: [instancesets]}
    matchConditions:
      - name: is-not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
      - name: changes-the-members-or-the-override
        expression: |-
          (has(object.spec) && has(oldObject.spec)
            && ['replicas', 'instances', 'offlineInstances', 'ordinals', 'defaultTemplateOrdinals', 'flatInstanceOrdinal']
              .exists(k, (k in object.spec) != (k in oldObject.spec)
                || (k in object.spec && object.spec[k] != oldObject.spec[k])))
          || {{ include "kbguard.overrideIsNew" . | indent 10 | trim }}
  - name: starts.guard.kbguard.io
    {{- $guard | nindent 4 }}
    rules:
      - apiGroups: [operations.kubeblocks.io]
        apiVersions: [v1alpha1]
        operations: [UPDATE]
        resources: [opsrequests/status]
    matchConditions:
      - name: was-pending
        expression: |-
          !has(oldObject.status) || !has(oldObject.status.phase)
          || oldObject.status.phase in ['', 'Pending']
      - name: starts
        expression: has(object.status) && has(object.status.phase) && object.status.phase == 'Creating'
  # An Eviction carries none of its pod's labels.
  - name: evictions.guard.kbguard.io
    {{- $guard | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
  - name: pods.guard.kbguard.io
    {{- $guard | nindent 4 }}
    objectSelector:
      matchLabels: {app.kubernetes.io/managed-by: kubeblocks}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE, UPDATE], resources: [pods]}
    matchConditions:
      # The server finds out which account is the manager's.
      - name: may-be-by-the-manager
        expression: |-
          request.userInfo.username == {{ toJson .Values.kubeblocks.manager }}
          || (request.userInfo.username.startsWith('system:serviceaccount:')
            && request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}'
            && !request.userInfo.username.matches('^system:serviceaccount:kube-system:(.*-controller|.*garbage-collector)$'))
      - name: takes-the-pod-down
        expression: |-
          request.operation == 'DELETE'
          || object.spec.containers.map(c, c.image) != oldObject.spec.containers.map(c, c.image)
          || (has(object.spec.initContainers) && has(oldObject.spec.initContainers)
            && object.spec.initContainers.map(c, c.image) != oldObject.spec.initContainers.map(c, c.image))
  # The Pravega operator's pods are rolled by their StatefulSet.
  - name: stateful-pods.guard.kbguard.io
    {{- $guard | nindent 4 }}
    objectSelector:
      matchLabels: {kind: ZookeeperMember}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}
    matchConditions:
      - name: is-by-the-stateful-set
        expression: |-
          request.userInfo.username in [
            'system:serviceaccount:kube-system:statefulset-controller', 'system:kube-controller-manager']
  # It denies nothing. The server notes whether the annotation's author may override a guard.
  - name: overrides.guard.kbguard.io
    {{- $guard | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
    matchConditions:
      - name: sets-the-override
        expression: |-
          {{- include "kbguard.overrideIsNew" . | nindent 10 }}
  {{- end }}
{{- end }}
