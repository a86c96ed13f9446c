# A StatefulSet in the layout of the Pravega operator's, whose pods register by themselves.
apiVersion: v1
kind: ConfigMap
metadata: {name: demo-configmap}
data:
  env.sh: |
    #!/usr/bin/env bash
    DOMAIN=demo-headless.NAMESPACE.svc.cluster.local
    QUORUM_PORT=2888
    LEADER_PORT=3888
    CLIENT_HOST=demo-client
    CLIENT_PORT=2181
    CLUSTER_NAME=demo
    CLUSTER_SIZE=2
  zoo.cfg: |
    dataDir=/data
    tickTime=1000
    initLimit=20
    syncLimit=10
    standaloneEnabled=false
    reconfigEnabled=true
    skipACL=yes
    4lw.commands.whitelist=ruok,srvr,mntr,conf
    dynamicConfigFile=/data/zoo.cfg.dynamic
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: demo}
spec:
  replicas: 1
  serviceName: demo-headless
  selector: {matchLabels: {app: demo}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: demo, kind: ZookeeperMember}}
    spec:
      volumes: [{name: conf, configMap: {name: demo-configmap}}]
      containers:
        - name: zookeeper
          image: example.invalid/operated/zookeeper:3.9.6
          command: [/usr/local/bin/zookeeperStart.sh]
          readinessProbe: {timeoutSeconds: 30, exec: {command: [zookeeperReady.sh]}}
          ports: [{name: client, containerPort: 2181}]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: conf, mountPath: /conf}
