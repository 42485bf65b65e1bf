# WebAssembly has neither sockets nor a use for hosting.
if(TACTUS_WASM)
    tactus_layer(capi PORTABLE SOURCES client.cpp map.cpp profile.cpp record.cpp scene.cpp USES client)
else()
    tactus_layer(capi PORTABLE SOURCES client.cpp host.cpp map.cpp profile.cpp record.cpp scene.cpp socket.cpp
        USES client gateway)
endif()
target_compile_definitions(tactus_capi PRIVATE TACTUS_BUILDS_LIBRARY)
# As one object, so that a library which links any of its calls has them all.
set_target_properties(tactus_capi PROPERTIES UNITY_BUILD ON)
