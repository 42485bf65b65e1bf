tactus_layer(sim_schema PORTABLE
    SOURCES column.cpp edit.cpp field_migration.cpp fields.cpp kind.cpp layout.cpp message_type.cpp
            migration_report.cpp number.cpp saved_layout.cpp
    USES sim_geometry)
