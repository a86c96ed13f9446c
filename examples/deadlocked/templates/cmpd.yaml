apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: {{ .Values.name }}-{{ .Chart.Version }}
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
    {{- if .Values.inject }}
    kbguard.io/inject: "true"
    {{- end }}
spec:
  serviceKind: zookeeper
  serviceVersion: {{ .Chart.AppVersion }}
  vars:
    - name: PEERS
      valueFrom:
        componentVarRef:
          optional: false
          podFQDNs: Required
  volumes:
    - name: data
  configs:
    - name: config
      template: {{ .Values.name }}-config
      namespace: {{ .Release.Namespace }}
      volumeName: config
      externalManaged: true
  scripts:
    - name: scripts
      template: {{ .Values.name }}-scripts
      namespace: {{ .Release.Namespace }}
      volumeName: scripts
      defaultMode: 0555
  runtime:
    containers:
      - name: zookeeper
        image: {{ .Values.image }}
        command: [/scripts/start.sh]
        env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                fieldPath: metadata.name
        ports:
          - name: client
            containerPort: 2181
          - name: quorum
            containerPort: 2888
          - name: election
            containerPort: 3888
        readinessProbe:
          tcpSocket:
            port: client
        volumeMounts:
          - name: data
            mountPath: /data
          - name: config
            mountPath: /conf
          - name: scripts
            mountPath: /scripts
  lifecycleActions:
    memberJoin:
      preCondition: RuntimeReady
      exec:
        container: zookeeper
        command: [/scripts/join.sh]
    memberLeave:
      exec:
        container: zookeeper
        command: [/scripts/leave.sh]
