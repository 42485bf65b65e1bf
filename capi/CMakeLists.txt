set(sources client.cpp level_queries.cpp map.cpp profile.cpp record.cpp scene.cpp values.cpp)
# WebAssembly has neither sockets nor a use for hosting.
if(TACTUS_WASM)
    tactus_layer(capi PORTABLE SOURCES ${sources} USES client)
else()
    tactus_layer(capi PORTABLE SOURCES ${sources} host.cpp socket.cpp USES client gateway)
endif()
target_compile_definitions(tactus_capi PRIVATE TACTUS_BUILDS_LIBRARY)
# As one object, so that a library which links any of its calls has them all.
set_target_properties(tactus_capi PROPERTIES UNITY_BUILD ON)
