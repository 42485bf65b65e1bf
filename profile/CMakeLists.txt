tactus_layer(profile PORTABLE
    SOURCES misprediction_log.cpp prediction_check.cpp snapshot_meter.cpp stream_meter.cpp
            traffic_meter.cpp traffic_tallies.cpp world_comparison.cpp
    USES protocol sim_replication)
