apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: hdfs-namenode
  annotations: {kubeblocks.io/crd-api-version: apps.kubeblocks.io/v1}
spec:
  serviceVersion: 3.3.6
  vars:
    - name: NAME_NODE
      valueFrom: {componentVarRef: {podFQDNs: Required}}
  volumes: [{name: data}]
  runtime:
    volumes: [{name: shared, emptyDir: {}}]
    containers:
      - name: namenode
        image: example.invalid/hadoop:3.3.6
        command: [hdfs, namenode]
        ports: [{name: http, containerPort: 9870}]
        readinessProbe: {tcpSocket: {port: 8020}}
        volumeMounts: [{name: data, mountPath: /data}, {name: shared, mountPath: /shared}]
      - name: client
        image: example.invalid/hadoop:3.3.6
        command: [hdfs, client]
        readinessProbe: {tcpSocket: {port: 7000}}
        volumeMounts: [{name: shared, mountPath: /shared}]
---
apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: hdfs-datanode
  annotations: {kubeblocks.io/crd-api-version: apps.kubeblocks.io/v1}
spec:
  serviceVersion: 3.3.6
  podManagementPolicy: Parallel
  vars:
    - name: NAME_NODE
      valueFrom: {componentVarRef: {compDef: hdfs-namenode, optional: false, podFQDNs: Required}}
  volumes: [{name: data}]
  lifecycleActions:
    memberLeave:
      exec:
        image: example.invalid/hadoop:3.3.6
        command:
          - bash
          - -ec
          - |
            hdfs order "exclude $KB_LEAVE_MEMBER_POD_FQDN"
            hdfs order report | grep -F "$KB_LEAVE_MEMBER_POD_FQDN=Decommissioned"
  runtime:
    containers:
      - name: datanode
        image: example.invalid/hadoop:3.3.6
        command: [hdfs, datanode]
        ports: [{name: web, containerPort: 9864}]
        readinessProbe: {tcpSocket: {port: 9864}}
        volumeMounts: [{name: data, mountPath: /data}]
