apiVersion: apps.kubeblocks.io/v1
kind: ClusterDefinition
metadata:
  name: {{ .Chart.Name }}
spec:
  topologies:
    - name: single
      components:
        - name: store
          compDef: ^{{ .Chart.Name }}-db-
      orders:
        provision:
          - store
---
apiVersion: apps.kubeblocks.io/v1
kind: Cluster
metadata:
  name: sample
spec:
  clusterDef: {{ .Chart.Name }}
  topology: single
  terminationPolicy: Delete
  componentSpecs:
    - name: store
      replicas: 3
---
apiVersion: operations.kubeblocks.io/v1alpha1
kind: OpsRequest
metadata:
  name: restart
spec:
  clusterName: sample
  type: Restart
  restart:
    - componentName: store
