tactus_layer(sim_world PORTABLE
    SOURCES difference.cpp frame.cpp game_type.cpp history.cpp map.cpp past.cpp saved_world.cpp
            simulation.cpp world.cpp zones.cpp
    USES sim_schema)
