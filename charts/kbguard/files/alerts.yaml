groups:
  - name: kbguard
    rules:
      - alert: KbguardDown
        expr: absent(kbguard_ready == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No kbguard replica is ready
          description: >-
            Addons, restarts and scale-ins pass unchecked, and no injected cluster can be created.
            A replica's /readyz gives the cause.
      - alert: KbguardHasNoLeader
        expr: max(kbguard_leader) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No kbguard replica is elected
          description: Nothing is audited. Look at the Lease in kbguard's namespace, and at the log.
      - alert: KbguardCertificateExpiresSoon
        expr: min(kbguard_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: kbguard's certificate expires within a week
          description: It should have been renewed by now. The log says what stops that.
      - alert: KbguardCouldNotCheck
        expr: sum by (webhook) (increase(kbguard_decisions_total{verdict="unchecked"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: kbguard could not check requests on /{{ $labels.webhook }}
          description: >-
            The log names them, with the verdict "unchecked". The reason "forbidden" counts callers
            that were turned away.
      - alert: KbguardSlow
        expr: >-
          histogram_quantile(0.9, sum by (webhook, le) (rate(kbguard_decision_seconds_bucket[10m]))) > 8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: kbguard takes over 8 s on /{{ $labels.webhook }}
          description: After 8 to 12 s an addon passes unchecked, and a disruption is told to retry.
      - alert: KbguardProbesFail
        expr: sum by (engine) (increase(kbguard_probe_failures_total[15m])) > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: kbguard gets no answer from some {{ $labels.engine }} ensemble
          description: Either it is down, or a NetworkPolicy keeps kbguard from its pods.
      - alert: KbguardOverridden
        expr: sum(increase(kbguard_overrides_total[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: A guard was overridden
          description: An Event names the user and the reason.
      # A replica keeps a reading for 10 minutes, so one bad reading is never enough.
      - alert: KbguardEnsembleLostQuorum
        expr: max by (namespace, component, engine) (kbguard_ensemble_failures_tolerated) < 0
        for: 11m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.component }} has lost its quorum"
          description: "`kbguard check` lists its members."
      # An ensemble of one or two members never bore a failure, and is left out.
      - alert: KbguardEnsembleDegraded
        expr: >-
          max by (namespace, component, engine) (kbguard_ensemble_failures_tolerated) == 0
          and max by (namespace, component, engine) (max_over_time(kbguard_ensemble_failures_tolerated[1d])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.component }} bears no further failure"
          description: "`kbguard check` shows which member is down."
