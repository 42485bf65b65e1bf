# promtool test rules deploy/prometheus/alerts_test.yaml
# Each alert is silent on the healthy series and fires on the sick.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: all is well, or nearly
    interval: 1m
    input_series:
      - series: 'up{job="tactus",instance="a"}'
        values: 1x30
      - series: 'tactus_matches_orphaned{instance="a"}'
        values: 0x18 3 0x10
      - series: 'tactus_matches_crashed_total{instance="a"}'
        values: 4x30
      - series: 'tactus_matches_quarantined_total{instance="a"}'
        values: 4x30
      - series: 'tactus_placements_refused_total{instance="a"}'
        values: 0x17 5x12
      - series: 'tactus_migrations_total{instance="a",result="failed"}'
        values: 0x30
      - series: 'tactus_migrations_total{instance="a",result="moved"}'
        values: 0+9x30
      - series: 'tactus_stretch_level{instance="a",shard="1"}'
        values: 0x15 2x15
      - series: 'tactus_tick_overruns_total{instance="a",shard="0"}'
        values: 0+5x30
      - series: 'tactus_tick_seconds_count{instance="a",shard="0"}'
        values: 0+1200x30
      - series: 'tactus_packet_loss_per_mille{instance="a"}'
        values: 40x30
      - series: 'tactus_redis_up{instance="a"}'
        values: 1x30
      - series: 'tactus_history_database_up{instance="a"}'
        values: 1x30
      - series: 'tactus_history_spool_bytes{instance="a"}'
        values: 40x30
      - series: 'tactus_history_spool_limit_bytes{instance="a"}'
        values: 100x30
      - series: 'tactus_history_rows_dropped_total{instance="a"}'
        values: 9x30
      - series: 'tactus_storage_up{instance="a"}'
        values: 1x17 0x2 1x10
      - series: 'tactus_webhook_lag_seconds{instance="a"}'
        values: 20x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []

  - name: all is wrong
    interval: 1m
    input_series:
      - series: 'up{job="tactus",instance="a"}'
        values: 0x30
      - series: 'tactus_matches_orphaned{instance="a"}'
        values: 3x30
      - series: 'tactus_matches_crashed_total{instance="a"}'
        values: 0x15 1x15
      - series: 'tactus_matches_quarantined_total{instance="a"}'
        values: 0x15 1x15
      - series: 'tactus_placements_refused_total{instance="a"}'
        values: 0+5x30
      - series: 'tactus_migrations_total{instance="a",result="failed"}'
        values: 0+1x30
      - series: 'tactus_migrations_total{instance="a",result="moved"}'
        values: 0x30
      - series: 'tactus_stretch_level{instance="a",shard="1"}'
        values: 2x30
      - series: 'tactus_tick_overruns_total{instance="a",shard="0"}'
        values: 0+20x30
      - series: 'tactus_tick_seconds_count{instance="a",shard="0"}'
        values: 0+1200x30
      - series: 'tactus_packet_loss_per_mille{instance="a"}'
        values: 60x30
      - series: 'tactus_redis_up{instance="a"}'
        values: 0x30
      - series: 'tactus_history_database_up{instance="a"}'
        values: 0x30
      - series: 'tactus_history_spool_bytes{instance="a"}'
        values: 60x30
      - series: 'tactus_history_spool_limit_bytes{instance="a"}'
        values: 100x30
      - series: 'tactus_history_rows_dropped_total{instance="a"}'
        values: 0x15 9x15
      - series: 'tactus_storage_up{instance="a"}'
        values: 0x30
      - series: 'tactus_webhook_lag_seconds{instance="a"}'
        values: 0+60x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TactusProcessDown"}', value: 1}
          - {labels: '{alertname="TactusMatchesOrphaned"}', value: 1}
          - {labels: '{alertname="TactusMatchesCrashed"}', value: 1}
          - {labels: '{alertname="TactusMatchQuarantined"}', value: 1}
          - {labels: '{alertname="TactusPlacementsRefused"}', value: 1}
          - {labels: '{alertname="TactusMigrationsFailing"}', value: 1}
          - {labels: '{alertname="TactusShardOverloaded"}', value: 1}
          - {labels: '{alertname="TactusTicksOverrun"}', value: 1}
          - {labels: '{alertname="TactusPacketLoss"}', value: 1}
          - {labels: '{alertname="TactusRedisDown"}', value: 1}
          - {labels: '{alertname="TactusDatabaseDown"}', value: 1}
          - {labels: '{alertname="TactusSpoolFilling"}', value: 1}
          - {labels: '{alertname="TactusHistoryDropped"}', value: 1}
          - {labels: '{alertname="TactusUploadsFailing"}', value: 1}
          - {labels: '{alertname="TactusWebhookFailing"}', value: 1}

  - name: 1,000 matches are up for 99.92% of the time
    interval: 4m
    input_series:
      - series: 'tactus_matches{instance="a",shard="0"}'
        values: 600x95
      - series: 'tactus_matches{instance="b",shard="0"}'
        values: 400x95
      - series: 'tactus_match_downtime_seconds_total{instance="a"}'
        values: 0+192x95
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6h
        exp_samples: []

  - name: they are up for 99.88%
    interval: 4m
    input_series:
      - series: 'tactus_matches{instance="a",shard="0"}'
        values: 600x95
      - series: 'tactus_matches{instance="b",shard="0"}'
        values: 400x95
      - series: 'tactus_match_downtime_seconds_total{instance="a"}'
        values: 0+288x95
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6h
        exp_samples:
          - {labels: '{alertname="TactusUptimeBelowTarget"}', value: 1}

  - name: they are down 2% of the time for 100 minutes, and the page ends when that does
    interval: 1m
    input_series:
      - series: 'tactus_matches{instance="a",shard="0"}'
        values: 600x200
      - series: 'tactus_matches{instance="b",shard="0"}'
        values: 400x200
      - series: 'tactus_match_downtime_seconds_total{instance="a"}'
        values: 0+1200x100 120000x99
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="TactusUptimeBurningFast"}', value: 1}
          - {labels: '{alertname="TactusUptimeBelowTarget"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 110m
        exp_samples:
          - {labels: '{alertname="TactusUptimeBelowTarget"}', value: 1}
