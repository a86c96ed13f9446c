apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}-scripts
data:
  {{- range $path, $_ := .Files.Glob "scripts/*" }}
  {{ base $path }}: |-
    {{- $.Files.Get $path | nindent 4 }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}-settings
data:
  store.conf: |-
    {{- .Files.Get "config/store.conf" | nindent 4 }}
