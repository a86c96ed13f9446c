{{- if .Values.uninstallCheck }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "kbguard.metadata" (list . "-uninstall-check") | nindent 2 }}
    # A service mesh's sidecar would keep the pod from ending.
    sidecar.istio.io/inject: "false"
  annotations:
    linkerd.io/inject: disabled
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  {{- include "kbguard.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: check
      {{- include "kbguard.container" . | nindent 6 }}
      args: [uninstall-check]
{{- end }}
