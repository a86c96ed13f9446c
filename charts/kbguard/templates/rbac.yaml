{{- define "kbguard.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- /* Binds the role RELEASE-SUFFIX. Takes (list $ ROLE_KIND SUFFIX NAMESPACE); "" is everywhere. */}}
{{- define "kbguard.binding" -}}
{{- $ := index . 0 }}
{{- $name := print $.Release.Name (index . 2) | quote -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not (index . 3) }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ $name }}
  {{- with index . 3 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "kbguard.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 1 }}, name: {{ $name }}}
{{ include "kbguard.subjects" $ }}
{{- end }}
{{- $self := eq .Values.certificates.source "self" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
---
# What kbguard may do everywhere. None of it reads a Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "kbguard.labels" . | nindent 4 }}
rules:
  # To notice KubeBlocks' CRDs when they arrive, and to take their schemas.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  # The manager's Deployment tells the KubeBlocks version.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  # A rule sees the whole addon, and a guard reads a Component's definition and parameters.
  - apiGroups: [apps.kubeblocks.io]
    resources: [componentdefinitions, componentversions, shardingdefinitions]
    verbs: [get, list, watch]
  - apiGroups: [parameters.kubeblocks.io]
    resources: [paramconfigrenderers, parametersdefinitions]
    verbs: [get, list, watch]
  # The rest of an addon: its topologies, backups and operations.
  - apiGroups: [apps.kubeblocks.io]
    resources: [clusterdefinitions, sidecardefinitions]
    verbs: [list, watch]
  - apiGroups: [dataprotection.kubeblocks.io]
    resources: [actionsets, backuppolicytemplates]
    verbs: [list, watch]
  - apiGroups: [operations.kubeblocks.io]
    resources: [opsdefinitions]
    verbs: [list, watch]
  # An addon's templates and scripts, and a Component's rendered files, each by its name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  # To put the join step's image back into a release that has lost it.
  - apiGroups: [apps.kubeblocks.io]
    resources: [componentversions]
    verbs: [patch]
  # The members of ensembles: watched for the founding permit, and read for the guards and the audit.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [workloads.kubeblocks.io]
    resources: [instancesets]
    verbs: [get, list, watch]
  # What a request would change, and which other requests are under way.
  - apiGroups: [apps.kubeblocks.io]
    resources: [clusters, components]
    verbs: [get, list]
  - apiGroups: [operations.kubeblocks.io]
    resources: [opsrequests]
    verbs: [get, list]
  # To ask whether a user may override a guard.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # An override and a refused eviction leave an Event, and so does each finding of the audit.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- if .Values.audit.enabled }}
  # The audit's reports, where those CRDs are installed.
  - apiGroups: [wgpolicyk8s.io]
    resources: [policyreports, clusterpolicyreports]
    verbs: [get, list, create, update, delete]
  {{- end }}
  # Its own two configurations only: to read the paths at which the API server calls, and to keep
  # the caBundle right while it issues its own certificates.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [{{ .Release.Name | quote }}]
    verbs: [get, list, watch{{ if $self }}, patch{{ end }}]
{{ include "kbguard.binding" (list . "ClusterRole" "" "") }}
---
# What kbguard may do where ensembles run: in ensembleNamespaces, or else everywhere.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-ensembles
  labels:
    {{- include "kbguard.labels" . | nindent 4 }}
rules:
  # An ensemble's client certificate and account, by the name that its pod gives, to probe it.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  # To grant and end the founding permit, and to replace a founder that started without it.
  - apiGroups: [workloads.kubeblocks.io]
    resources: [instancesets]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch, delete]
  # A Component that has ever had a volume gets no permit.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list]
  # A Lease for each Component names the pods that are cleared to go down.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # The Rollout behind a change of a Cluster.
  - apiGroups: [apps.kubeblocks.io]
    resources: [rollouts]
    verbs: [get]
  # An ensemble of the Pravega operator.
  - apiGroups: [zookeeper.pravega.io]
    resources: [zookeeperclusters]
    verbs: [get]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get]
{{- range .Values.ensembleNamespaces | default (list "") }}
{{ include "kbguard.binding" (list $ "ClusterRole" "-ensembles" .) }}
{{- end }}
---
# What kbguard may do in its own namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
rules:
  # To elect the replica that audits. RBAC cannot limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ .Release.Name | quote }}]
    verbs: [get, update, patch]
  {{- if $self }}
  # The one Secret in which the replicas share their certificates.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ .Release.Name }}-certificates]
    verbs: [get, list, watch, update]
  {{- end }}
{{ include "kbguard.binding" (list . "Role" "" .Release.Namespace) }}
{{- range .Values.addonNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $.Release.Name }}-helm-records
  namespace: {{ quote . }}
  labels:
    {{- include "kbguard.labels" $ | nindent 4 }}
rules:
  # Helm's record of a release holds the whole addon. RBAC cannot limit a list to Helm's label.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
{{ include "kbguard.binding" (list $ "Role" "-helm-records" .) }}
{{- end }}
---
# Bound to nobody. Bind it to those who may use the annotation kbguard.io/override.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-override
  labels:
    {{- include "kbguard.labels" . | nindent 4 }}
rules:
  - apiGroups: [apps.kubeblocks.io]
    resources: [clusters]
    verbs: [override]
  - apiGroups: [zookeeper.pravega.io]
    resources: [zookeeperclusters]
    verbs: [override]
