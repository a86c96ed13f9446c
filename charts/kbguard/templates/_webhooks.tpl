{{/* The metadata of a webhook configuration. */}}
{{- define "kbguard.configuration" -}}
name: {{ .Release.Name | quote }}
labels:
  {{- include "kbguard.labels" . | nindent 2 }}
{{- if eq .Values.certificates.source "cert-manager" }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ .Release.Name }}
{{- end }}
{{- end }}

{{/* What every webhook has. Takes (list $ PATH FAILURE_POLICY). */}}
{{- define "kbguard.webhook" -}}
{{- $ := index . 0 }}
{{- $path := index . 1 -}}
admissionReviewVersions: [v1]
sideEffects: {{ eq $path "validate" | ternary "None" "NoneOnDryRun" }}
timeoutSeconds: {{ eq $path "guard" | ternary 15 10 }}
failurePolicy: {{ index . 2 }}
clientConfig:
  service:
    namespace: {{ $.Release.Namespace | quote }}
    name: {{ $.Release.Name | quote }}
    port: {{ $.Values.ports.webhook }}
    {{- /* The token tells the API server from other callers. The replicas read it from here. */}}
    path: /{{ $path }}/{{ randAlphaNum 40 | lower }}
  {{- if eq $.Values.certificates.source "secret" }}
  caBundle: {{ b64enc $.Values.certificates.caBundle }}
  {{- end }}
{{- end }}

{{/* Selects the ensembles' namespaces. Takes (list $ EXCEPT ONLY); an empty ONLY means all. */}}
{{- define "kbguard.namespaces" -}}
{{- $ := index . 0 -}}
namespaceSelector:
  matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: {{ concat (list $.Release.Namespace) $.Values.excludedNamespaces (index . 1) | uniq | toJson }}
    {{- range list $.Values.ensembleNamespaces (index . 2) }}
    {{- if . }}
    - key: kubernetes.io/metadata.name
      operator: In
      values: {{ toJson . }}
    {{- end }}
    {{- end }}
{{- end }}

{{/* CEL: whether a definition asks for the join step. It mirrors InjectionSettings.wants. */}}
{{- define "kbguard.optsIn" -}}
{{- $named := list "false" }}
{{- range .Values.injection.patterns }}
{{- $named = append $named (printf "object.metadata.name.startsWith(%s)" (toJson .)) }}
{{- if ne . (regexQuoteMeta .) }}
{{- $named = append $named (printf "object.metadata.name.matches(%s)" (toJson .)) }}
{{- end }}
{{- end }}
{{- if .Values.injection.enabled -}}
(has(object.metadata.labels) && 'kbguard.io/inject' in object.metadata.labels
  ? object.metadata.labels['kbguard.io/inject'] == 'true'
  : has(object.metadata.name) && ({{ join " || " $named }}))
{{- else -}}
false
{{- end }}
{{- end }}

{{/* CEL: whether the definition in a variable has the join step. */}}
{{- define "kbguard.injected" -}}
(has({{ . }}.spec) && has({{ . }}.spec.runtime) && has({{ . }}.spec.runtime.initContainers)
  && {{ . }}.spec.runtime.initContainers.exists(c, has(c.name) && c.name == 'kbguard-join'))
{{- end }}

{{/* CEL: whether an update changes the spec. */}}
{{- define "kbguard.specChanges" -}}
(has(object.spec) != has(oldObject.spec) || (has(object.spec) && object.spec != oldObject.spec))
{{- end }}

{{/* CEL: the writes of a definition that do harm without kbguard. */}}
{{- define "kbguard.definitionNeedsServer" -}}
(request.operation == 'CREATE'
  ? {{ include "kbguard.optsIn" . }}
  : {{ include "kbguard.injected" "oldObject" }} && {{ include "kbguard.specChanges" . }})
{{- end }}

{{/* CEL: the same for a ComponentVersion. */}}
{{- define "kbguard.versionNeedsServer" -}}
(request.operation == 'UPDATE' && has(oldObject.spec) && has(oldObject.spec.releases)
  && oldObject.spec.releases.exists(r, has(r.images) && 'kbguard-join' in r.images)
  && {{ include "kbguard.specChanges" . }})
{{- end }}

{{/* CEL: whether a write sets or changes the override. */}}
{{- define "kbguard.overrideIsNew" -}}
(has(object.metadata.annotations) && 'kbguard.io/override' in object.metadata.annotations
  && (request.operation == 'CREATE' || !has(oldObject.metadata.annotations)
    || !('kbguard.io/override' in oldObject.metadata.annotations)
    || oldObject.metadata.annotations['kbguard.io/override'] != object.metadata.annotations['kbguard.io/override']))
{{- end }}
