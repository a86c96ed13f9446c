apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}-tuning
data:
  tuning.conf: |-
    threads = 4
---
apiVersion: parameters.kubeblocks.io/v1alpha1
kind: ParamConfigRenderer
metadata:
  name: {{ .Chart.Name }}
spec:
  componentDef: {{ .Chart.Name }}-db-{{ .Chart.Version }}
  parametersDefs:
    - {{ .Chart.Name }}
  configs:
    - name: tuning.conf
      fileFormatConfig: {format: properties}
---
apiVersion: parameters.kubeblocks.io/v1alpha1
kind: ParametersDefinition
metadata:
  name: {{ .Chart.Name }}
spec:
  fileName: tuning.conf
  parametersSchema:
    topLevelKey: Tuning
    cue: |-
      {{- .Files.Get "config/tuning.cue" | nindent 6 }}
