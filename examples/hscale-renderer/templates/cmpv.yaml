apiVersion: apps.kubeblocks.io/v1
kind: ComponentVersion
metadata:
  name: {{ .Values.name }}
spec:
  compatibilityRules:
    - compDefs: ['^{{ .Values.name }}-\d']
      releases: [{{ .Chart.AppVersion }}]
  releases:
    - name: {{ .Chart.AppVersion }}
      serviceVersion: {{ .Chart.AppVersion }}
      images:
        zookeeper: {{ .Values.image }}
