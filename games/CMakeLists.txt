tactus_layer(games PORTABLE
    SOURCES arena/arena.cpp arena/bot.cpp duel/bot.cpp duel/duel.cpp
            realm/bot.cpp realm/hero.cpp realm/meteor.cpp realm/mob.cpp realm/realm.cpp
            outpost/bot.cpp outpost/outpost.cpp outpost/raiders.cpp outpost/soldiers.cpp
            outpost/vehicles.cpp outpost/weapons.cpp
    USES sim_game)

# Each game's client library. The pages load them as WebAssembly, and the tests as shared libraries.
foreach(type Arena Duel Outpost Realm)
    string(TOLOWER ${type} game)
    if(TACTUS_WASM)
        set(file_name ${game})
    endif()
    tactus_add_client_library(${game}_client GAME tactus::${game}::${type}
        HEADER tactus/games/${game}/${game}.hpp NAME ${file_name} LIBRARIES tactus_games)
    set_target_properties(${game}_client PROPERTIES EXCLUDE_FROM_ALL ON
        LIBRARY_OUTPUT_DIRECTORY ${game} ARCHIVE_OUTPUT_DIRECTORY ${game}
        RUNTIME_OUTPUT_DIRECTORY ${game})
endforeach()
