tactus_layer(sim_game PORTABLE
    SOURCES record_type.cpp world_before_patch.cpp
    USES sim_world)
