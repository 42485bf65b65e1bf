tactus_layer(sim_world PORTABLE
    SOURCES difference.cpp step_input.cpp game_type.cpp rewind_buffer.cpp map.cpp rewound_world.cpp saved_world.cpp
            simulation.cpp world.cpp zones.cpp added_kinds.cpp stored_world.cpp world_migration.cpp
            world_schema.cpp
    USES sim_schema)
