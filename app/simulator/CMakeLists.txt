tactus_layer(simulator
    SOURCES auditor.cpp determinism_check.cpp leak_audit.cpp player_audit.cpp rider_audit.cpp rig.cpp
            rig_recorder.cpp scenario.cpp server_states.cpp simulation_counts.cpp simulator.cpp
            swarm.cpp
            rig_profiler.cpp
    USES client console maps replay shard
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
