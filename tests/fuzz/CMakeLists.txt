if(NOT TACTUS_FUZZ)
    return()
endif()

add_library(fuzz_main OBJECT fuzz.cpp)
target_link_libraries(fuzz_main PUBLIC tactus_core)
target_include_directories(fuzz_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)

add_library(fuzz_table STATIC table.cpp)
target_link_libraries(fuzz_table PUBLIC sampler tactus_client tactus_games tactus_shard)
target_compile_options(fuzz_table PRIVATE -O0)

# The rules run on whatever a peer sends, so they guide the search too.
target_compile_options(sampler PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(sampler INTERFACE -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)

# tactus_fuzzer(NAME RUNS LIBRARY...) builds NAME.cpp, and has ctest try it on RUNS inputs.
function(tactus_fuzzer name runs)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_main ${ARGN})
    target_compile_options(fuzz_${name} PRIVATE -O0)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
    add_test(NAME Fuzz.${name} COMMAND fuzz_${name} -seed=1 -runs=${runs} -timeout=60)
    set_tests_properties(Fuzz.${name} PROPERTIES LABELS fuzz)
endfunction()

tactus_fuzzer(server_datagrams 400 fuzz_table)
tactus_fuzzer(server_payloads 400 fuzz_table)
tactus_fuzzer(client_datagrams 400 fuzz_table)
tactus_fuzzer(client_payloads 400 fuzz_table)
tactus_fuzzer(map 2000 fuzz_table)
tactus_fuzzer(checkpoint 2000 fuzz_table)
tactus_fuzzer(world_json 500 tactus_storage)
tactus_fuzzer(recording 1000 fuzz_table tactus_replay)
tactus_fuzzer(ticket 20000 tactus_protocol)
tactus_fuzzer(address 20000 tactus_udp)
tactus_fuzzer(ethernet 3000 tactus_io)
tactus_fuzzer(config 2000 sampler tactus_host)
tactus_fuzzer(http 10000 tactus_http Boost::headers)
tactus_fuzzer(tiled 1000 tactus_maps)
