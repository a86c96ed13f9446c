apiVersion: apps.kubeblocks.io/v1
kind: ComponentVersion
metadata:
  name: {{ .Chart.Name }}
spec:
  compatibilityRules:
    - compDefs:
        - ^{{ .Chart.Name }}-db-
      releases:
        - two
  releases:
    - name: two
      serviceVersion: 2.0.0
      images:
        store: {{ .Values.image }}
        memberJoin: tools:1
