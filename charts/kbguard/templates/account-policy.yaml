{{- /*
RBAC grants a verb on all objects of a kind or on none. These checks narrow what kbguard's account
may write. Each has the rules that it applies to, CEL that must hold, and the words of a refusal.
*/}}
{{- define "kbguard.accountChecks" -}}
pods:
  rule: {apiGroups: [""], operations: [UPDATE, DELETE], resources: [pods]}
  message: kbguard may write only pods of KubeBlocks and those that opted in, and never their spec
  # The stored labels count, so the account cannot label its way in.
  holds: >-
    has(oldObject.metadata.labels)
    && oldObject.metadata.labels.exists(k,
      k == 'app.kubernetes.io/managed-by' && oldObject.metadata.labels[k] == 'kubeblocks'
      || k in ['kbguard.io/injected', 'kbguard.io/inject'] && oldObject.metadata.labels[k] == 'true')
    && (request.operation == 'DELETE' || object.spec == oldObject.spec)
workloads:
  rule: {apiGroups: [workloads.kubeblocks.io], operations: [UPDATE], resources: ["*"]}
  message: kbguard may change nothing in a workload's spec but its podManagementPolicy
  holds: {{ include "kbguard.sameBut" (list "object.spec" "oldObject.spec" "'podManagementPolicy'") | quote }}
versions:
  rule: {apiGroups: [apps.kubeblocks.io], operations: [UPDATE], resources: [componentversions]}
  message: kbguard may change nothing in a ComponentVersion's spec but the image kbguard-join
  holds: >-
    {{ include "kbguard.sameBut" (list "object.spec" "oldObject.spec" "'releases'") }}
    && object.spec.releases.map(r, r.name) == oldObject.spec.releases.map(r, r.name)
    && object.spec.releases.all(r, oldObject.spec.releases.exists(o, o.name == r.name
      && {{ include "kbguard.sameBut" (list "r" "o" "'images'") }}
      && {{ include "kbguard.sameBut" (list "(has(r.images) ? r.images : {})" "(has(o.images) ? o.images : {})" "'kbguard-join'") }}))
leases:
  rule: {apiGroups: [coordination.k8s.io], operations: [CREATE, UPDATE], resources: [leases]}
  message: kbguard may write only its own Leases
  holds: >-
    object.metadata.namespace == {{ toJson .Release.Namespace }} && object.metadata.name == {{ toJson .Release.Name }}
    || object.metadata.name.startsWith('kbguard-')
    && {{ include "kbguard.isOwn" . }}
reports:
  rule: {apiGroups: [wgpolicyk8s.io], operations: [CREATE, UPDATE, DELETE], resources: ["*"]}
  message: kbguard may write only its own reports
  holds: {{ include "kbguard.isOwn" . | quote }}
webhooks:
  rule:
    apiGroups: [admissionregistration.k8s.io]
    operations: [UPDATE]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
  message: kbguard may change nothing in its webhooks but their caBundle
  holds: >-
    has(object.webhooks)
    && object.webhooks.map(w, w.name) == oldObject.webhooks.map(w, w.name)
    && object.webhooks.all(w, oldObject.webhooks.exists(o, o.name == w.name
      && {{ include "kbguard.sameBut" (list "w" "o" "'clientConfig'") }}
      && {{ include "kbguard.sameBut" (list "w.clientConfig" "o.clientConfig" "'caBundle'") }}))
{{- end }}

{{- /* CEL: whether two maps agree in all keys but one. Takes (list NEW OLD KEY). */}}
{{- define "kbguard.sameBut" -}}
{{- $new := printf "dyn(%s)" (index . 0) }}
{{- $old := printf "dyn(%s)" (index . 1) }}
{{- $key := index . 2 -}}
({{ $new }}.all(k, k == {{ $key }} || k in {{ $old }} && {{ $old }}[k] == {{ $new }}[k]) && {{ $old }}.all(k, k == {{ $key }} || k in {{ $new }}))
{{- end }}

{{- /* CEL: whether the stored object, or else the new one, is labelled as kbguard's. */}}
{{- define "kbguard.isOwn" -}}
[request.operation == 'CREATE' ? object : oldObject].all(o, has(o.metadata.labels) && 'app.kubernetes.io/managed-by' in o.metadata.labels && o.metadata.labels['app.kubernetes.io/managed-by'] == 'kbguard')
{{- end }}

{{- $checks := include "kbguard.accountChecks" . | fromYaml }}
{{- $account := printf "system:serviceaccount:%s:%s" .Release.Namespace .Release.Name }}
{{- $byAccount := dict "name" "is-by-kbguard" "expression" (print "request.userInfo.username == " (toJson $account)) }}
{{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
{{- range $name, $check := $checks }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels:
    {{- include "kbguard.labels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules: [{{ set $check.rule "apiVersions" (list "*") | toJson }}]
  matchConditions: [{{ toJson $byAccount }}]
  validations:
    - expression: {{ quote $check.holds }}
      message: {{ quote $check.message }}
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels:
    {{- include "kbguard.labels" $ | nindent 4 }}
spec:
  policyName: {{ $.Release.Name }}-{{ $name }}
  validationActions: [Deny]
{{- end }}
{{- else }}
---
# Before 1.30 an API server has admission policies switched off. Each of these webhooks matches only
# what the account may not do, and refuses it, since its Service does not exist. No webhook sees a
# webhook configuration, so that check is left out.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}-account
  labels:
    {{- include "kbguard.labels" . | nindent 4 }}
webhooks:
  {{- range $name, $check := omit $checks "webhooks" }}
  - name: {{ $name }}.account.kbguard.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 1
    clientConfig:
      service: {namespace: {{ quote $.Release.Namespace }}, name: {{ $.Release.Name }}-refused}
    rules: [{{ set $check.rule "apiVersions" (list "*") | toJson }}]
    matchConditions:
      - {{ toJson $byAccount }}
      - name: is-forbidden
        expression: {{ printf "%s && !(%s)" $byAccount.expression $check.holds | quote }}
  {{- end }}
{{- end }}
