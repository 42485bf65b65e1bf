tactus_layer(sim_schema PORTABLE
    SOURCES column.cpp edit.cpp fields.cpp kind.cpp layout.cpp message_type.cpp
    USES sim_geometry)
