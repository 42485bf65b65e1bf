# Each alert has a section in docs/runbook.md, and a test in alerts_test.yaml. Hosts and
# coordinators are expected under the job "tactus".
groups:
  # Downtime is the seconds for which matches were not played, as a share of all their seconds.
  - name: tactus-uptime
    interval: 1m # So each sample of the sum stands for 60 s.
    rules:
      - record: tactus:matches:sum
        expr: sum(tactus_matches) or vector(0)
      - record: tactus:match_downtime:ratio5m
        expr: |
          sum(increase(tactus_match_downtime_seconds_total[5m]))
            / (sum(increase(tactus_match_downtime_seconds_total[5m]))
               + 60 * sum_over_time(tactus:matches:sum[5m]))
      - record: tactus:match_downtime:ratio1h
        expr: |
          sum(increase(tactus_match_downtime_seconds_total[1h]))
            / (sum(increase(tactus_match_downtime_seconds_total[1h]))
               + 60 * sum_over_time(tactus:matches:sum[1h]))
      - record: tactus:match_downtime:ratio1d
        expr: |
          sum(increase(tactus_match_downtime_seconds_total[1d]))
            / (sum(increase(tactus_match_downtime_seconds_total[1d]))
               + 60 * sum_over_time(tactus:matches:sum[1d]))
      - alert: TactusUptimeBurningFast
        expr: |
          tactus:match_downtime:ratio1h > 14.4 * 0.001
            and tactus:match_downtime:ratio5m > 14.4 * 0.001
        labels: {severity: page}
        annotations:
          summary: In an hour, matches have used 2% of a month's downtime at 99.9%.
          runbook: docs/runbook.md#tactusuptimeburningfast
      - alert: TactusUptimeBelowTarget
        expr: tactus:match_downtime:ratio1d > 0.001
        labels: {severity: ticket}
        annotations:
          summary: Matches were up for less than 99.9% of the last day.
          runbook: docs/runbook.md#tactusuptimebelowtarget

  - name: tactus-matches
    rules:
      - alert: TactusProcessDown
        expr: up{job="tactus"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Prometheus cannot reach this process.
          runbook: docs/runbook.md#tactusprocessdown
      - alert: TactusMatchesOrphaned
        expr: max(tactus_matches_orphaned) > 0
        for: 15s
        labels: {severity: page}
        annotations:
          summary: Matches have lost their host, and no other has taken them.
          runbook: docs/runbook.md#tactusmatchesorphaned
      - alert: TactusMatchesCrashed
        expr: sum(increase(tactus_matches_crashed_total[15m])) > 0
        labels: {severity: page}
        annotations:
          summary: Matches could not be recovered, and were given up.
          runbook: docs/runbook.md#tactusmatchescrashed
      - alert: TactusMatchQuarantined
        expr: sum(increase(tactus_matches_quarantined_total[1h])) > 0
        labels: {severity: ticket}
        annotations:
          summary: A match brought down two hosts, so the game has a bug.
          runbook: docs/runbook.md#tactusmatchquarantined
      - alert: TactusPlacementsRefused
        expr: sum(rate(tactus_placements_refused_total[2m])) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: New matches are being refused.
          runbook: docs/runbook.md#tactusplacementsrefused
      - alert: TactusMigrationsFailing
        expr: rate(tactus_migrations_total{result="failed"}[5m]) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: This host keeps failing to hand its matches on.
          runbook: docs/runbook.md#tactusmigrationsfailing

  - name: tactus-hosts
    rules:
      - alert: TactusShardOverloaded
        expr: max by (instance) (tactus_stretch_level) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Load has slowed the ticks on this host.
          runbook: docs/runbook.md#tactusshardoverloaded
      - alert: TactusTicksOverrun
        expr: |
          sum by (instance) (rate(tactus_tick_overruns_total[5m]))
            / sum by (instance) (rate(tactus_tick_seconds_count[5m])) > 0.01
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Over 1% of this host's ticks take more than 16 ms.
          runbook: docs/runbook.md#tactusticksoverrun
      - alert: TactusPacketLoss
        expr: tactus_packet_loss_per_mille > 50
        for: 5m
        labels: {severity: page}
        annotations:
          summary: This host loses over 5% of packets, and gets no new matches.
          runbook: docs/runbook.md#tactuspacketloss

  - name: tactus-storage
    rules:
      - alert: TactusRedisDown
        expr: tactus_redis_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: This process cannot reach Redis.
          runbook: docs/runbook.md#tactusredisdown
      - alert: TactusDatabaseDown
        expr: tactus_history_database_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: This host cannot write to the database.
          runbook: docs/runbook.md#tactusdatabasedown
      - alert: TactusSpoolFilling
        expr: tactus_history_spool_bytes / tactus_history_spool_limit_bytes > 0.5
        labels: {severity: page}
        annotations:
          summary: This host's spool is over half full.
          runbook: docs/runbook.md#tactusspoolfilling
      - alert: TactusHistoryDropped
        expr: |
          increase(tactus_history_rows_dropped_total[1h]) > 0
            or increase(tactus_storage_events_dropped_total[1h]) > 0
            or sum without (shard) (increase(tactus_history_dropped_total[1h])) > 0
        labels: {severity: ticket}
        annotations:
          summary: This host has dropped events or sessions.
          runbook: docs/runbook.md#tactushistorydropped
      - alert: TactusUploadsFailing
        expr: tactus_storage_up == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: This host cannot upload to the object store.
          runbook: docs/runbook.md#tactusuploadsfailing
      - alert: TactusWebhookFailing
        expr: max(max_over_time(tactus_webhook_lag_seconds[2m])) > 300
        labels: {severity: page}
        annotations:
          summary: Results and outbox messages are over 5 minutes late.
          runbook: docs/runbook.md#tactuswebhookfailing
