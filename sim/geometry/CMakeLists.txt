tactus_layer(sim_geometry PORTABLE
    SOURCES level.cpp shapes.cpp
    USES core)
