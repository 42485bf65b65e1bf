tactus_layer(sim_world PORTABLE
    SOURCES added_kinds.cpp attachment.cpp difference.cpp game_type.cpp log_line.cpp map.cpp
            rewind_buffer.cpp rewound_poses.cpp rewound_world.cpp saved_world.cpp simulation.cpp step_input.cpp
            stored_world.cpp world.cpp world_migration.cpp world_schema.cpp zones.cpp
    USES sim_schema)
