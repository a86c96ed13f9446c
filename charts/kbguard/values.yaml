# docs/install.md shows how to build and push the image. The join step runs it too, in the
# ensembles' own pods, so their nodes must be able to pull it without imagePullSecrets below.
image:
  repository: kbguard
  # Default: the chart's appVersion.
  tag: ""
  # sha256:...; it outranks the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

kubeblocks:
  # A line ("1.0", "1.1", "1.2") or an exact release. Default: ask the cluster.
  version: ""
  # kbguard finds the account of KubeBlocks' manager by itself. Name its user here only if it runs
  # outside the cluster.
  manager: system:serviceaccount:kb-system:kubeblocks

# Where Helm keeps the addons' releases. kbguard may list Secrets in these namespaces only.
addonNamespaces: [kb-system]
# Creates those that are missing, so that kbguard installs before KubeBlocks. It never deletes one.
createAddonNamespaces: true
# Where ensembles run. Empty means everywhere. A list narrows the webhooks, and kbguard's right to
# read a Secret, to delete a pod or to write a Lease.
ensembleNamespaces: []
# No webhook sees these, nor kbguard's own namespace.
excludedNamespaces: [kube-system, kube-public, kube-node-lease]

rules:
  # default, enforce, warn or off. By default join-deadlock and precondition-invalid are enforced,
  # and the others warn.
  mode: default
  # RULE: enforce, warn or off.
  overrides: {}
  # FILE.yaml: the text of a file of your own rules (docs/custom-rules.md).
  custom: {}

injection:
  # false stops new injection. What is injected already is still kept whole.
  enabled: true
  # The definitions that opt in without the label kbguard.io/inject: prefixes or regular expressions.
  patterns: []

guards:
  # enforce, warn or off.
  mode: enforce
  # NAMESPACE: enforce, warn or off.
  namespaces: {}
  # How long an ensemble's members have to answer. A verdict that takes over 12 s becomes "retry".
  probeTimeout: 4s

audit:
  enabled: true
  # An ensemble's metric lasts 10 minutes, so a longer period leaves gaps in it, and in its alerts.
  period: 5m
  # How long a scale-out or a leave may take before it counts as stuck.
  grace: 5m

certificates:
  # self: the replicas issue and rotate their own. cert-manager: it does. secret: you do.
  source: self
  # self: how long a CA is trusted before and after its use.
  caOverlap: 5m
  # cert-manager: an issuer that fills ca.crt. Default: a CA of the chart's own.
  issuerRef: {}
  # secret: a kubernetes.io/tls Secret for RELEASE.NAMESPACE.svc, and the PEM of its CA.
  secretName: ""
  caBundle: ""

# Refuses `helm uninstall` while injected definitions exist. `--no-hooks` forces it.
uninstallCheck: true

replicas: 2
# How long a replica goes on answering after it was told to stop.
shutdownDelaySeconds: 5
# json or text.
logFormat: json
ports:
  webhook: 9443
  metrics: 8080
resources:
  requests: {cpu: 100m, memory: 384Mi}
  limits: {memory: 768Mi}
# null leaves the choice to the platform, as OpenShift wants.
runAsUser: 65532
podDisruptionBudget: true
priorityClassName: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
# Default: over nodes and zones, where the cluster has several.
topologySpreadConstraints: []
extraArgs: []

networkPolicy:
  enabled: false
  # NetworkPolicy peers. Empty means anyone, since an API server's address differs by platform. The
  # webhooks turn every other caller away in any case.
  webhookFrom: []
  metricsFrom: []
  # NetworkPolicy egress rules. Empty means no limit. kbguard dials the API server, and the pods of
  # the ensembles.
  egress: []

monitoring:
  # These two need the Prometheus operator's CRDs.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's sidecar.
  dashboard: false
  # For the selectors of your Prometheus.
  labels: {}
