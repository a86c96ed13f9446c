{{- $source := .Values.certificates.source -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "kbguard.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "kbguard.selector" . | fromYaml) .Values.podLabels | toJson }}
      {{- /* The rules are read once, so a change must replace the pods. */}}
      annotations: {{ merge (dict "kbguard.io/custom-rules" (toJson .Values.rules.custom | sha256sum)) .Values.podAnnotations | toJson }}
    spec:
      {{- include "kbguard.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 25 }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      topologySpreadConstraints:
        {{- range .Values.topologySpreadConstraints }}
        - {{ toJson . }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "kbguard.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: kbguard
          {{- include "kbguard.container" . | nindent 10 }}
          args:
            - serve
            - --installation={{ .Release.Namespace }}/{{ .Release.Name }}
            - --registered-paths
            - --port={{ .Values.ports.webhook }}
            - --metrics-port={{ .Values.ports.metrics }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            - --log-format={{ .Values.logFormat }}
            {{- if eq $source "self" }}
            - --issue-certificates
            - --ca-overlap={{ .Values.certificates.caOverlap }}
            {{- end }}
            {{- with .Values.kubeblocks.version }}
            - {{ print "--kubeblocks=" . | quote }}
            {{- end }}
            {{- if ne (include "kbguard.mode" .Values.rules.mode) "default" }}
            - --rule=all={{ include "kbguard.mode" .Values.rules.mode }}
            {{- end }}
            {{- range $rule, $mode := .Values.rules.overrides }}
            - --rule={{ $rule }}={{ include "kbguard.mode" $mode }}
            {{- end }}
            {{- if .Values.rules.custom }}
            - --custom-rules=/etc/kbguard/rules
            {{- end }}
            - {{ print "--image=" (include "kbguard.image" .) | quote }}
            {{- range .Values.injection.patterns }}
            - {{ print "--inject=" . | replace "$" "$$" | quote }}
            {{- end }}
            {{- if not .Values.injection.enabled }}
            - --no-inject
            {{- end }}
            - --guards={{ include "kbguard.mode" .Values.guards.mode }}
            {{- range $namespace, $mode := .Values.guards.namespaces }}
            - --guards-in={{ $namespace }}={{ include "kbguard.mode" $mode }}
            {{- end }}
            - {{ print "--manager=" .Values.kubeblocks.manager | quote }}
            - --probe-timeout={{ .Values.guards.probeTimeout }}
            - --audit-every={{ .Values.audit.enabled | ternary .Values.audit.period "0s" }}
            - --audit-grace={{ .Values.audit.grace }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          # glibc would keep up to eight arenas for each processor of the node, whatever the limit.
          env:
            - {name: MALLOC_ARENA_MAX, value: "2"}
          ports:
            - {name: webhook, containerPort: {{ .Values.ports.webhook }}}
            - {name: metrics, containerPort: {{ .Values.ports.metrics }}}
          startupProbe:
            httpGet: {path: /livez, port: webhook, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /livez, port: webhook, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: webhook, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            # The TLS library unpacks its native code here.
            - {name: tmp, mountPath: /tmp}
            {{- if ne $source "self" }}
            - {name: tls, mountPath: /var/run/kbguard/tls, readOnly: true}
            {{- end }}
            {{- if .Values.rules.custom }}
            - {name: rules, mountPath: /etc/kbguard/rules, readOnly: true}
            {{- end }}
      volumes:
        {{- if .Values.rules.custom }}
        - name: rules
          configMap: {name: {{ .Release.Name }}-rules}
        {{- end }}
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
        {{- if ne $source "self" }}
        - name: tls
          secret:
            secretName: {{ eq $source "secret" | ternary .Values.certificates.secretName (print .Release.Name "-tls") | quote }}
        {{- end }}
