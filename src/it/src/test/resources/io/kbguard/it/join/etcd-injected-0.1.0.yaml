apiVersion: apps.kubeblocks.io/v1
kind: ComponentDefinition
metadata:
  name: etcd
  labels:
    kbguard.io/inject: 'true'
    kbguard.io/injected: 'true'
  annotations:
    kubeblocks.io/crd-api-version: apps.kubeblocks.io/v1
spec:
  serviceKind: etcd
  serviceVersion: "3.4.16"
  roles:
  - name: leader
    updatePriority: 2
    participatesInQuorum: true
  - name: follower
    updatePriority: 1
    participatesInQuorum: true
  tls:
    volumeName: tls
    mountPath: /etc/pki/etcd
    caFile: ca.pem
    certFile: cert.pem
    keyFile: key.pem
  vars:
  - name: DATA_DIR
    value: /var/run/etcd/default.etcd
  - name: CONFIG_FILE_PATH
    value: /var/run/etcd/etcd.conf
  - name: CONFIG_TEMPLATE_PATH
    value: /etc/etcd/etcd.conf
  - name: TLS_MOUNT_PATH
    value: /etc/pki/etcd
  - name: TLS_ENABLED
    valueFrom:
      tlsVarRef:
        enabled: Optional
  - name: CLUSTER_NAME
    valueFrom:
      clusterVarRef:
        clusterName: Required
  - name: PEER_FQDNS
    valueFrom:
      componentVarRef:
        podFQDNs: Required
  - name: LEADER_POD_FQDN
    valueFrom:
      componentVarRef:
        podFQDNsForRole:
          role: leader
          option: Required
  volumes:
  - name: data
  configs:
  - name: settings
    template: etcd-settings
    volumeName: settings
  scripts:
  - name: scripts
    template: etcd-scripts
    volumeName: scripts
    defaultMode: 365
  lifecycleActions:
    roleProbe:
      exec:
        container: etcd
        image: example.invalid/etcd:3.4.16
        command:
        - /scripts/role.sh
    memberJoin:
      exec:
        command:
        - /bin/sh
        - -c
        - |
          pod=${KB_JOIN_MEMBER_POD_NAME:?}
          set -- "$PEER_FQDNS" "$@"
          peers=$1 port=$2 ca=$3 cert=$4 key=$5
          unset ETCDCTL_ENDPOINTS
          export ETCDCTL_API=3
          scheme=http
          if [ -s "$ca" ] && [ "${CLIENT_TLS:-true}" != false ]; then
            scheme=https
            export ETCDCTL_CACERT="$ca" ETCDCTL_CERT="$cert" ETCDCTL_KEY="$key"
          fi
          ctl() { etcdctl --endpoints="$scheme://$host:$port" --dial-timeout=2s --command-timeout=4s "$@"; }
          entry() {
            while IFS=, read -r id _ name url _ learner; do
              case "$name,$url" in
                " $pod,"* | *"://$pod."* | *"://$pod:"*) echo "$id$learner"; return ;;
              esac
            done
          }
          live=
          IFS=,
          for host in $peers; do
            if [ "${host%%.*}" != "$pod" ] && ctl get health >/dev/null && members=$(ctl member list); then
              live=yes
              break
            fi
          done
          if [ -z "$live" ]; then echo "kbguard: no voter with quorum answers among $peers" >&2; exit 1; fi
          found=$(echo "$members" | entry)
          case $found in
            "") echo "kbguard: $pod has not added itself yet; see its init container kbguard-join" >&2; exit 1 ;;
            *" true") ctl member promote "${found%% *}" ;;
            *) echo "kbguard: $pod is a voter" ;;
          esac
        - kbguard-member
        - "2379"
        - /etc/pki/etcd/ca.pem
        - /etc/pki/etcd/cert.pem
        - /etc/pki/etcd/key.pem
        targetPodSelector: Any
    memberLeave:
      exec:
        command:
        - /bin/sh
        - -c
        - |
          pod=${KB_LEAVE_MEMBER_POD_NAME:?}
          set -- "$PEER_FQDNS" "$@"
          peers=$1 port=$2 ca=$3 cert=$4 key=$5
          unset ETCDCTL_ENDPOINTS
          export ETCDCTL_API=3
          scheme=http
          if [ -s "$ca" ] && [ "${CLIENT_TLS:-true}" != false ]; then
            scheme=https
            export ETCDCTL_CACERT="$ca" ETCDCTL_CERT="$cert" ETCDCTL_KEY="$key"
          fi
          ctl() { etcdctl --endpoints="$scheme://$host:$port" --dial-timeout=2s --command-timeout=4s "$@"; }
          entry() {
            while IFS=, read -r id _ name url _ learner; do
              case "$name,$url" in
                " $pod,"* | *"://$pod."* | *"://$pod:"*) echo "$id$learner"; return ;;
              esac
            done
          }
          live=
          IFS=,
          for host in $peers; do
            if [ "${host%%.*}" != "$pod" ] && ctl get health >/dev/null && members=$(ctl member list); then
              live=yes
              break
            fi
          done
          if [ -z "$live" ]; then echo "kbguard: no voter with quorum answers among $peers" >&2; exit 1; fi
          found=$(echo "$members" | entry)
          if [ -n "$found" ]; then ctl member remove "${found%% *}"; else echo "kbguard: $pod is no member"; fi
        - kbguard-member
        - "2379"
        - /etc/pki/etcd/ca.pem
        - /etc/pki/etcd/cert.pem
        - /etc/pki/etcd/key.pem
        targetPodSelector: Any
  runtime:
    containers:
    - name: etcd
      image: example.invalid/etcd:3.4.16
      command:
      - /bin/bash
      - -c
      - exec /scripts/start.sh
      workingDir: /var/run/etcd
      env:
      - name: CURRENT_POD_NAME
        valueFrom:
          fieldRef:
            fieldPath: metadata.name
      - name: BASH_ENV
        value: /var/run/etcd/kbguard/peers.env
      ports:
      - name: client
        containerPort: 2379
      - name: peer
        containerPort: 2380
      volumeMounts:
      - name: data
        mountPath: /var/run/etcd
      - name: settings
        mountPath: /etc/etcd
      - name: scripts
        mountPath: /scripts
    initContainers:
    - name: kbguard-join
      image: example.invalid/kbguard:test
      terminationMessagePolicy: FallbackToLogsOnError
      args:
      - join
      - --pod=$(KBGUARD_POD_NAME)
      - --engine=etcd
      - --peers-var=PEER_FQDNS
      - --tls-files=/etc/pki/etcd/ca.pem,/etc/pki/etcd/cert.pem,/etc/pki/etcd/key.pem
      - --config-file=/var/run/etcd/etcd.conf
      - --config-template=/etc/etcd/etcd.conf
      - --home=/var/run/etcd/kbguard
      - --data-dir=/var/run/etcd/default.etcd
      - --client-port=2379
      - --peer-port=2380
      - --tls-var=TLS_ENABLED
      env:
      - name: KBGUARD_POD_NAME
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.name
      securityContext:
        runAsUser: 0
      volumeMounts:
      - name: data
        mountPath: /var/run/etcd
      - name: settings
        mountPath: /etc/etcd
      - name: kbguard-permit
        mountPath: /etc/kbguard
        readOnly: true
    volumes:
    - name: kbguard-permit
      downwardAPI:
        items:
        - path: founders
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.annotations['kbguard.io/founders']
  podManagementPolicy: Parallel
  labels:
    kbguard.io/injected: 'true'
