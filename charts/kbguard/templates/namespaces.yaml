{{- if .Values.createAddonNamespaces }}
{{- range without .Values.addonNamespaces .Release.Namespace "default" }}
{{- if not (lookup "v1" "Namespace" "" .) }}
---
# A Role needs its namespace, and KubeBlocks may come later. No tool may delete this with kbguard.
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote . }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}
{{- end }}
{{- end }}
