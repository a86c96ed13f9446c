{{- define "kbguard.selector" -}}
app.kubernetes.io/name: kbguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: server
{{- end }}

{{- define "kbguard.labels" -}}
app.kubernetes.io/name: kbguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of a namespaced object. Takes (list $ SUFFIX). */}}
{{- define "kbguard.metadata" -}}
{{- $ := index . 0 -}}
name: {{ print $.Release.Name (index . 1) | quote }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "kbguard.labels" $ | nindent 2 }}
{{- end }}

{{- define "kbguard.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/* YAML reads a bare `off` as false. */}}
{{- define "kbguard.mode" -}}
{{ . | default "off" }}
{{- end }}

{{/* What the server's pods and the uninstall check's pod have in common. */}}
{{- define "kbguard.pod" -}}
serviceAccountName: {{ .Release.Name | quote }}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- with .Values.runAsUser }}
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
{{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "kbguard.container" -}}
image: {{ include "kbguard.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
