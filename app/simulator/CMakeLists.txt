tactus_layer(simulator
    SOURCES auditor.cpp determinism_check.cpp expectations.cpp leak_audit.cpp match_audit.cpp
            player_audit.cpp rider_audit.cpp rig.cpp rig_profiler.cpp rig_recorder.cpp scenario.cpp
            scenario_runner.cpp server_states.cpp simulated_host.cpp simulation_counts.cpp
            simulator.cpp swarm.cpp
    USES client console maps replay shard storage
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
