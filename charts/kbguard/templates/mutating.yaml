{{- $namespaces := include "kbguard.namespaces" (list . list list) }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "kbguard.configuration" . | nindent 2 }}
# Three webhooks fail closed. Each sees only what has the join step or asks for it, and none sees
# a deletion, a finalizer or a pod.
webhooks:
  - name: definitions.required.kbguard.io
    {{- include "kbguard.webhook" (list . "mutate" "Fail") | nindent 4 }}
    rules:
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [componentdefinitions]
    matchConditions:
      - name: needs-the-server
        expression: |-
          {{- include "kbguard.definitionNeedsServer" . | nindent 10 }}
  - name: definitions.inject.kbguard.io
    {{- include "kbguard.webhook" (list . "mutate" "Ignore") | nindent 4 }}
    rules:
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [componentdefinitions]
    matchConditions:
      - name: can-do-without-the-server
        expression: |-
          !{{ include "kbguard.definitionNeedsServer" . | indent 10 | trim }}
      - name: has-or-wants-the-step
        expression: |-
          {{- include "kbguard.optsIn" . | nindent 10 }}
          || {{ include "kbguard.injected" "object" | indent 10 | trim }}
          || (oldObject != null && {{ include "kbguard.injected" "oldObject" | indent 10 | trim }})
  - name: versions.required.kbguard.io
    {{- include "kbguard.webhook" (list . "mutate" "Fail") | nindent 4 }}
    rules:
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [componentversions]
    matchConditions:
      - name: needs-the-server
        expression: |-
          {{- include "kbguard.versionNeedsServer" . | nindent 10 }}
  - name: versions.inject.kbguard.io
    {{- include "kbguard.webhook" (list . "mutate" "Ignore") | nindent 4 }}
    rules:
      - apiGroups: [apps.kubeblocks.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [componentversions]
    matchConditions:
      - name: can-do-without-the-server
        expression: |-
          !{{ include "kbguard.versionNeedsServer" . | indent 10 | trim }}
  {{- range $name, $hook := dict "required" (list "CREATE" "Fail") "inject" (list "UPDATE" "Ignore") }}
  - name: workloads.{{ $name }}.kbguard.io
    {{- include "kbguard.webhook" (list $ "mutate" (last $hook)) | nindent 4 }}
    {{- $namespaces | nindent 4 }}
    objectSelector:
      matchLabels: {kbguard.io/injected: "true"}
    rules:
      - apiGroups: [workloads.kubeblocks.io]
        apiVersions: [v1]
        operations: [{{ first $hook }}]
        resources: [instancesets]
  {{- end }}
  - name: pods.inject.kbguard.io
    {{- include "kbguard.webhook" (list . "mutate" "Ignore") | nindent 4 }}
    {{- $namespaces | nindent 4 }}
    objectSelector:
      matchLabels: {kbguard.io/injected: "true"}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  {{- if .Values.injection.enabled }}
  - name: stateful-pods.inject.kbguard.io
    {{- include "kbguard.webhook" (list . "mutate" "Ignore") | nindent 4 }}
    {{- $namespaces | nindent 4 }}
    objectSelector:
      matchExpressions:
        - {key: kbguard.io/inject, operator: In, values: ["true"]}
        - {key: kbguard.io/injected, operator: NotIn, values: ["true"]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  {{- end }}
