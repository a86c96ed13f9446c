{{- if .Values.podDisruptionBudget }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  # Neither a single replica nor a broken one ever holds up a drain.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "kbguard.selector" . | nindent 6 }}
{{- end }}
