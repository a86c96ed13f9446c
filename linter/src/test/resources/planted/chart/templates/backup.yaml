apiVersion: dataprotection.kubeblocks.io/v1alpha1
kind: ActionSet
metadata:
  name: {{ .Chart.Name }}-dump
spec:
  backupType: Full
  backup:
    backupData:
      image: tools:$(TAG)
      command:
        - bash
        - -c
        - |
          {{- .Files.Get "jobs/backup.sh" | nindent 10 }}
  restore:
    postReady:
      - job:
          image: tools:$(TAG)
          command:
            - bash
            - -c
            - |
              {{- .Files.Get "jobs/restore.sh" | nindent 14 }}
---
apiVersion: dataprotection.kubeblocks.io/v1alpha1
kind: BackupPolicyTemplate
metadata:
  name: {{ .Chart.Name }}
spec:
  compDefs:
    - ^{{ .Chart.Name }}-db-
  backupMethods:
    - name: dump
      actionSetName: {{ .Chart.Name }}-dump
      env:
        - name: TAG
          valueFrom:
            versionMapping:
              - {serviceVersions: ["2"], mappedValue: two}
