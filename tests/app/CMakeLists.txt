tactus_test(simulator_tests
    SOURCES determinism_test.cpp harness_test.cpp profile_test.cpp simulated_host_test.cpp
            simulator_test.cpp
    LIBRARIES Tactus::testing tactus_app tactus_games nlohmann_json::nlohmann_json)
tactus_test(leak_audit_tests SOURCES leak_audit_test.cpp LIBRARIES tactus_app tactus_games)
tactus_test(bots_tests SOURCES bots_test.cpp LIBRARIES tactus_app tactus_games)
tactus_test(load_report_tests SOURCES load_report_test.cpp
    LIBRARIES tactus_loadgen fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml)
tactus_test(thin_fidelity_tests LONG SOURCES thin_fidelity_test.cpp
    LIBRARIES tactus_app tactus_games)

tactus_test(doctor_tests
    SOURCES doctor_test.cpp ../cli/child.cpp
    LIBRARIES tactus_app tactus_games)
target_compile_definitions(doctor_tests PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")

# Each bundled scenario holds its own expectations. Full or long ones are too slow to sanitize.
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/scenarios/*.toml)
foreach(scenario ${scenarios})
    get_filename_component(name ${scenario} NAME_WE)
    add_test(NAME Scenario.${name} COMMAND tactus simulate ${scenario})
    file(STRINGS ${scenario} crowded REGEX "^(players = [0-9][0-9]|seconds = [0-9][0-9][0-9])")
    if(crowded)
        set_tests_properties(Scenario.${name} PROPERTIES LABELS long)
    endif()
endforeach()

add_test(NAME Swarm.FirstSeeds COMMAND tactus simulate --swarm 3 --failures first-failures)
add_test(NAME Swarm.MoreSeeds COMMAND tactus simulate --swarm 65 --seed 4)
set_tests_properties(Swarm.MoreSeeds PROPERTIES LABELS long)

# The same scenarios, with lean inputs.
foreach(name bad-network wifi)
    file(READ ${PROJECT_SOURCE_DIR}/configs/scenarios/${name}.toml text)
    string(REPLACE "map = \"arena\"" "map = \"arena-lean\"" text "${text}")
    file(CONFIGURE OUTPUT ${name}-lean.toml CONTENT "${text}" @ONLY)
    add_test(NAME Scenario.${name}-lean COMMAND tactus simulate ${name}-lean.toml)
    set_tests_properties(Scenario.${name}-lean PROPERTIES LABELS long)
endforeach()
