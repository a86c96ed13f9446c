{{- with .Values.rules.custom }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kbguard.metadata" (list $ "-rules") | nindent 2 }}
data: {{ toJson . }}
{{- end }}
