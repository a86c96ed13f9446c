apiVersion: parameters.kubeblocks.io/v1alpha1
kind: ParamConfigRenderer
metadata:
  name: {{ .Values.name }}-{{ .Chart.Version }}
spec:
  componentDef: {{ .Values.name }}-{{ .Chart.Version }}
  configs:
    - name: zoo.cfg.dynamic
      templateName: config
      fileFormatConfig:
        format: properties
      reRenderResourceTypes: [hscale]
