{{- if eq .Values.certificates.source "self" }}
# The replicas fill it. It has no data here, so that an upgrade leaves theirs alone.
apiVersion: v1
kind: Secret
metadata:
  {{- include "kbguard.metadata" (list . "-certificates") | nindent 2 }}
{{- else if eq .Values.certificates.source "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  secretName: {{ .Release.Name }}-tls
  dnsNames: [{{ .Release.Name }}.{{ .Release.Namespace }}.svc]
  issuerRef: {{ .Values.certificates.issuerRef | default (dict "name" .Release.Name) | toJson }}
{{- if not .Values.certificates.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  ca: {secretName: {{ .Release.Name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kbguard.metadata" (list . "-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: kbguard CA
  secretName: {{ .Release.Name }}-ca
  duration: 87600h
  # With the same key, a renewed CA still vouches for what the replicas serve.
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: {{ .Release.Name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "kbguard.metadata" (list . "-root") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
