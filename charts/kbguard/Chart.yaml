apiVersion: v2
name: kbguard
description: Checks KubeBlocks addons, and protects the ensembles that they run.
type: application
version: 0.1.0
appVersion: 0.1.0
# An older API server drops matchConditions, which would widen the webhooks that fail closed.
kubeVersion: ">=1.28.0-0"
keywords: [kubeblocks, admission, zookeeper, etcd, hdfs]
