# Unlike the ZooKeeper examples, this has lists that the step must extend, and actions to replace.
apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: NAME
spec:
  serviceVersion: 3.5.0
  vars:
    - name: PEERS
      valueFrom: {componentVarRef: {optional: false, podFQDNs: Required}}
  volumes: [{name: data}]
  runtime:
    volumes: [{name: scratch, emptyDir: {}}]
    initContainers:
      - {name: prepare, image: example.invalid/tools, command: [mkdir, -p, /tmp/scratch]}
    containers:
      - name: etcd
        image: example.invalid/etcd:3.5.0
        command: [/bin/bash, -c, 'echo "initial-cluster: $PEERS" >"$CONFIG_FILE_PATH"; exec etcd']
        env:
          - {name: DATA_DIR, value: /var/etcd/data}
          - {name: CONFIG_FILE_PATH, value: /var/etcd/etcd.conf}
        ports:
          - {name: client, containerPort: 2379}
          - {name: peer, containerPort: 2380}
        volumeMounts:
          - {name: data, mountPath: /var/etcd}
          - {name: scratch, mountPath: /tmp/scratch}
  lifecycleActions:
    memberJoin:
      preCondition: RuntimeReady
      exec:
        container: etcd
        command: [/bin/sh, -c]
        args: ['etcdctl member add "$KB_JOIN_MEMBER_POD_NAME"']
