# Example Prometheus rules. Every replica reports the same gauges, so they are read with max.
groups:
  - name: breakglass
    rules:
      - alert: BreakglassCleanupStuck
        expr: max(breakglass_backlog_age_seconds{work="cleanup"}) > 300
        labels: { severity: critical }
        annotations:
          summary: A grant or a copy has outlived its session by five minutes. The session's page says why.
      - alert: BreakglassRecordingNotSealed
        expr: max(breakglass_backlog_age_seconds{work="sealing"}) > 300
        labels: { severity: critical }
        annotations:
          summary: A recording is only in the database. Check the store.
      # In a portal with no notifications plugin, keep only the webhooks: each notification waits an hour there.
      - alert: BreakglassAlertNotDelivered
        expr: max by (work) (breakglass_backlog_age_seconds{work=~"notifications|webhook|group-webhooks"}) > 300
        labels: { severity: critical }
        annotations:
          summary: A notification or a webhook call is waiting. It may be a broken glass.
      - alert: BreakglassEvidenceBehind
        expr: max by (work) (breakglass_backlog_age_seconds{work=~"anchoring|shipping|indexing|events"}) > 1800
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.work }} is half an hour behind.'
      - alert: BreakglassTerminalsLag
        expr: histogram_quantile(0.99, sum by (le) (rate(breakglass_relay_delay_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Keystrokes wait over 100 ms for the database.
      - alert: BreakglassStartsSlow
        expr: histogram_quantile(0.5, sum by (le) (rate(breakglass_time_to_prompt_seconds_bucket[1h]))) > 30
        labels: { severity: warning }
        annotations:
          summary: Shells take over 30 s to open. Check that nodes have the debug image.
      - alert: BreakglassSilent
        expr: absent(breakglass_open_sessions)
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: No backend reports, or none can read its database.
