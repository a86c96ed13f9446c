apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: {{ .Chart.Name }}-db-{{ .Chart.Version }}
spec:
  serviceVersion: 2.0.0
  minReadySeconds: 5
  vars:
    {{- include "vars" . | nindent 4 }}
  roles:
    - name: leader
      updatePriority: 2
    - name: follower
      updatePriority: 1
  services:
    - name: main
      roleSelector: leader
      spec:
        ports:
          - name: client
            port: 7000
            targetPort: client
  volumes:
    - name: data
  configs:
    - name: settings
      template: {{ .Chart.Name }}-settings
      volumeName: settings
    - {name: tuning, template: {{ .Chart.Name }}-tuning, volumeName: tuning, externalManaged: true}
  scripts:
    - name: scripts
      template: {{ .Chart.Name }}-scripts
      volumeName: scripts
      defaultMode: 0555
  lifecycleActions:
    roleProbe:
      exec:
        {{- include "exec" "store role" | nindent 8 }}
    memberJoin:
      timeoutSeconds: 30
      exec:
        {{- include "exec" "sh /scripts/join.sh" | nindent 8 }}
    memberLeave:
      exec:
        container: store
        targetPodSelector: Role
        matchingKey: leader
        command: [bash, /scripts/leave.sh]
    switchover:
      exec:
        command:
          - sh
          - -c
          - |
            [ "$KB_SWITCHOVER_ROLE" = leader ] || exit 0
            store switchover --to "$KB_SWITCHOVER_CANDIDATE_NAME"
  runtime:
    containers:
      - name: store
        command: [/scripts/start.sh]
        env:
          - name: LISTEN
            value: 0.0.0.0:$(PORT)
        ports:
          - name: client
            containerPort: 7000
        volumeMounts:
          - {name: data, mountPath: /data}
          - {name: settings, mountPath: /etc/store, readOnly: true}
          - {name: scripts, mountPath: /scripts}
