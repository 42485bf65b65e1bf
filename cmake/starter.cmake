# Writes the files of sdk/starter as C++ literals, so that `tactus new` needs nothing but itself.
function(tactus_embed_starter output)
    set(folder ${PROJECT_SOURCE_DIR}/sdk/starter)
    set(literals "")
    foreach(name .gitignore CMakeLists.txt README.md game.hpp rules_test.cpp server.cpp
                 configs/maps/starter.toml configs/scenarios/bad-network.toml)
        file(READ ${folder}/${name} text)
        string(APPEND literals "{\"${name}\", R\"file(${text})file\"},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    endforeach()
    file(CONFIGURE OUTPUT ${output} CONTENT "@literals@" @ONLY)
endfunction()
