# Cannot scale out: the server list is rendered once, a server that is not in it exits,
# and memberJoin waits until that server is ready.
apiVersion: v1
kind: ConfigMap
metadata: {name: zookeeper-settings}
data:
  zoo.cfg: |
    dataDir={{ .SNAPSHOT_DIR }}
    dataLogDir={{ .TRANSACTION_DIR }}
    clientPort=2181
    tickTime=1000
    initLimit=20
    syncLimit=10
    standaloneEnabled=false
    reconfigEnabled=true
    4lw.commands.whitelist=ruok,srvr,mntr,conf
    dynamicConfigFile={{ .SERVER_LIST_FILE }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: zookeeper-servers}
data:
  zoo.cfg.dynamic: |
    {{- range $id, $host := splitList "," .SERVERS }}
    server.{{ $id }}={{ $host }}:2888:3888:participant
    {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: zookeeper-scripts}
data:
  start.sh: |
    #!/bin/bash
    set -eu
    [ -f "$SNAPSHOT_DIR/myid" ] || echo "${POD_NAME##*-}" >"$SNAPSHOT_DIR/myid"
    digest=$(printf %s "$ADMIN" | openssl sha1 -binary | base64)
    JVMFLAGS="${JVMFLAGS:-} -Dzookeeper.DigestAuthenticationProvider.superDigest=${ADMIN%%:*}:$digest"
    export JVMFLAGS="$JVMFLAGS -Dzookeeper.fastleader.maxNotificationInterval=1000"
    exec /entrypoint.sh /run.sh
  join.sh: |
    #!/bin/bash
    zkCli.sh <<END
    addauth digest $ADMIN
    reconfig -add server.${KB_JOIN_MEMBER_POD_NAME##*-}=$KB_JOIN_MEMBER_POD_FQDN:2888:3888:participant;2181
    END
  leave.sh: |
    #!/bin/bash
    zkCli.sh <<END
    addauth digest $ADMIN
    reconfig -remove ${KB_LEAVE_MEMBER_POD_NAME##*-}
    END
---
apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: zookeeper
  annotations: {kubeblocks.io/crd-api-version: apps.kubeblocks.io/v1}
spec:
  serviceKind: zookeeper
  serviceVersion: 3.9.6
  roles:
    - {name: leader, updatePriority: 2, participatesInQuorum: true}
    - {name: follower, updatePriority: 1, participatesInQuorum: true}
  vars:
    - {name: SNAPSHOT_DIR, value: /bitnami/zookeeper/data}
    - {name: TRANSACTION_DIR, value: /bitnami/zookeeper/log}
    - {name: SERVER_LIST_FILE, value: /opt/bitnami/zookeeper/servers/zoo.cfg.dynamic}
    - {name: ADMIN, value: "root:for-tests"}
    - name: SERVERS
      valueFrom: {componentVarRef: {podFQDNs: Required}}
  volumes: [{name: data}, {name: transactions}]
  configs:
    - {name: settings, template: zookeeper-settings, volumeName: settings}
    - {name: servers, template: zookeeper-servers, volumeName: servers, externalManaged: true}
  scripts:
    - {name: scripts, template: zookeeper-scripts, volumeName: scripts, defaultMode: 365}
  lifecycleActions:
    roleProbe:
      exec:
        container: zookeeper
        image: example.invalid/zookeeper:3.9.6
        command: [bash, -c, "echo srvr | nc 127.0.0.1 2181 | sed -n 's/^Mode: //p'"]
    memberJoin:
      preCondition: RuntimeReady
      exec: {container: zookeeper, command: [/scripts/join.sh]}
    memberLeave:
      exec:
        container: zookeeper
        targetPodSelector: Role
        matchingKey: leader
        command: [/scripts/leave.sh]
  runtime:
    securityContext: {runAsNonRoot: true, runAsUser: 1001, runAsGroup: 0, fsGroup: 0}
    containers:
      - name: zookeeper
        image: example.invalid/zookeeper:3.9.6
        command: [/bin/bash, -c, exec /scripts/start.sh]
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        env:
          - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        ports:
          - {name: client, containerPort: 2181}
          - {name: quorum, containerPort: 2888}
          - {name: election, containerPort: 3888}
        readinessProbe:
          exec:
            command: [bash, -c, "echo ruok | nc 127.0.0.1 2181 | grep imok"]
        volumeMounts:
          - {name: data, mountPath: /bitnami/zookeeper/data}
          - {name: transactions, mountPath: /bitnami/zookeeper/log}
          - {name: settings, mountPath: /opt/bitnami/zookeeper/conf/zoo.cfg, subPath: zoo.cfg}
          - {name: servers, mountPath: /opt/bitnami/zookeeper/servers}
          - {name: scripts, mountPath: /scripts}
