{{- range list "config" "scripts" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Values.name }}-{{ . }}
data:
  {{- ($.Files.Glob (printf "%s/*" .)).AsConfig | nindent 2 }}
{{- end }}
