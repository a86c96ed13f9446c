{{- define "exec" -}}
container: store
command:
  - bash
  - -c
  - {{ . }}
{{- end }}

{{- define "vars" -}}
- name: PEERS
  valueFrom:
    componentVarRef:
      podFQDNs: Required
- name: PORT
  value: {{ .Values.port | quote }}
{{- end }}
