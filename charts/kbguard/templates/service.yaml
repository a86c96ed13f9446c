apiVersion: v1
kind: Service
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    {{- include "kbguard.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.ports.webhook }}, targetPort: webhook}
    - {name: metrics, port: {{ .Values.ports.metrics }}, targetPort: metrics}
