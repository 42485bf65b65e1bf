tactus_layer(sim_game PORTABLE
    SOURCES record_type.cpp
    USES sim_world)
