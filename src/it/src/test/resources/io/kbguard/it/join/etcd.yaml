# Cannot scale out: a new pod starts as a founder, with a longer list than the founders had,
# and so belongs to another cluster. Nor can it remove a member that is down.
apiVersion: v1
kind: ConfigMap
metadata: {name: etcd-settings}
data:
  etcd.conf: |
    data-dir: {{ .DATA_DIR }}
    strict-reconfig-check: false
    enable-grpc-gateway: true
    logger: zap
    log-outputs: [stderr]
    initial-cluster-state: 'new'
---
apiVersion: v1
kind: ConfigMap
metadata: {name: etcd-scripts}
data:
  common.sh: |
    scheme=http
    trust=()
    if [ "$TLS_ENABLED" = true ]; then
      scheme=https
      trust=(--cacert "$TLS_MOUNT_PATH/ca.pem" --cert "$TLS_MOUNT_PATH/cert.pem" --key "$TLS_MOUNT_PATH/key.pem")
    fi
    ask() { etcdctl "${trust[@]}" --endpoints "$scheme://$1:2379" "${@:2}"; }
  start.sh: |
    #!/bin/bash
    set -eo pipefail
    . /scripts/common.sh
    state=$(grep -h ^initial-cluster-state: "$CONFIG_TEMPLATE_PATH")
    [ ! -f "$CONFIG_FILE_PATH" ] || state=$(grep ^initial-cluster-state: "$CONFIG_FILE_PATH")
    members=
    for host in ${PEER_FQDNS//,/ }; do
      members+=,${host%%.*}=$scheme://$host:2380
      [ "${host%%.*}" != "$CURRENT_POD_NAME" ] || self=$host
    done
    {
      grep -v ^initial-cluster-state: "$CONFIG_TEMPLATE_PATH"
      echo "$state"
      echo "name: $CURRENT_POD_NAME"
      echo "initial-cluster: ${members#,}"
      echo "initial-cluster-token: $CLUSTER_NAME"
      echo "listen-peer-urls: $scheme://0.0.0.0:2380"
      echo "listen-client-urls: $scheme://0.0.0.0:2379"
      echo "initial-advertise-peer-urls: $scheme://${self:?is not in PEER_FQDNS}:2380"
      echo "advertise-client-urls: $scheme://$self:2379"
      if [ $scheme = https ]; then
        for side in client peer; do
          echo "$side-transport-security:"
          echo "  client-cert-auth: true"
          echo "  trusted-ca-file: $TLS_MOUNT_PATH/ca.pem"
          echo "  cert-file: $TLS_MOUNT_PATH/cert.pem"
          echo "  key-file: $TLS_MOUNT_PATH/key.pem"
        done
      fi
    } >"$CONFIG_FILE_PATH.next"
    mv "$CONFIG_FILE_PATH.next" "$CONFIG_FILE_PATH"
    exec etcd --config-file "$CONFIG_FILE_PATH"
  role.sh: |
    #!/bin/bash
    . /scripts/common.sh
    ask 127.0.0.1 --command-timeout 1s --dial-timeout 1s endpoint status |
      awk '/, true, false,/ { print "leader" } /, false, false,/ { print "follower" }'
  join.sh: |
    #!/bin/bash
    . /scripts/common.sh
    ask "$LEADER_POD_FQDN" member add "$KB_JOIN_MEMBER_POD_NAME" \
      --peer-urls "$scheme://$KB_JOIN_MEMBER_POD_FQDN:2380"
  leave.sh: |
    #!/bin/bash
    set -eo pipefail
    . /scripts/common.sh
    id=$(ask "$KB_LEAVE_MEMBER_POD_FQDN" endpoint status | cut -d , -f 2)
    ask "$LEADER_POD_FQDN" member remove $id
---
apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: etcd
  annotations: {kubeblocks.io/crd-api-version: apps.kubeblocks.io/v1}
spec:
  serviceKind: etcd
  serviceVersion: 3.4.16
  roles:
    - {name: leader, updatePriority: 2, participatesInQuorum: true}
    - {name: follower, updatePriority: 1, participatesInQuorum: true}
  tls: {volumeName: tls, mountPath: /etc/pki/etcd, caFile: ca.pem, certFile: cert.pem, keyFile: key.pem}
  vars:
    - {name: DATA_DIR, value: /var/run/etcd/default.etcd}
    - {name: CONFIG_FILE_PATH, value: /var/run/etcd/etcd.conf}
    - {name: CONFIG_TEMPLATE_PATH, value: /etc/etcd/etcd.conf}
    - {name: TLS_MOUNT_PATH, value: /etc/pki/etcd}
    - name: TLS_ENABLED
      valueFrom: {tlsVarRef: {enabled: Optional}}
    - name: CLUSTER_NAME
      valueFrom: {clusterVarRef: {clusterName: Required}}
    - name: PEER_FQDNS
      valueFrom: {componentVarRef: {podFQDNs: Required}}
    - name: LEADER_POD_FQDN
      valueFrom: {componentVarRef: {podFQDNsForRole: {role: leader, option: Required}}}
  volumes: [{name: data}]
  configs:
    - {name: settings, template: etcd-settings, volumeName: settings}
  scripts:
    - {name: scripts, template: etcd-scripts, volumeName: scripts, defaultMode: 365}
  lifecycleActions:
    roleProbe:
      exec: {container: etcd, image: "example.invalid/etcd:3.4.16", command: [/scripts/role.sh]}
    memberJoin:
      exec: {command: [/scripts/join.sh]}
    memberLeave:
      exec: {command: [/scripts/leave.sh]}
  runtime:
    containers:
      - name: etcd
        image: example.invalid/etcd:3.4.16
        command: [/bin/bash, -c, exec /scripts/start.sh]
        workingDir: /var/run/etcd
        env:
          - {name: CURRENT_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        ports:
          - {name: client, containerPort: 2379}
          - {name: peer, containerPort: 2380}
        volumeMounts:
          - {name: data, mountPath: /var/run/etcd}
          - {name: settings, mountPath: /etc/etcd}
          - {name: scripts, mountPath: /scripts}
