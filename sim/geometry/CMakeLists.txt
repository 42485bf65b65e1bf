tactus_layer(sim_geometry PORTABLE
    SOURCES box_tree.cpp character.cpp level.cpp level_queries.cpp mesh.cpp navmesh.cpp obstacles.cpp
            separation.cpp shapes.cpp turned_shapes.cpp
    USES core)

# The same bits on every processor, whatever flags a studio builds with: see real.hpp.
target_compile_options(tactus_sim_geometry PRIVATE -ffp-contract=off -fno-fast-math)
if(TACTUS_SANITIZE)
    # Every server builds the tree of each mesh level as it starts.
    target_compile_options(tactus_sim_geometry PRIVATE -O2)
endif()
