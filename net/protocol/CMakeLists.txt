if(TACTUS_WASM)
    set(primitives crypto_wasm.cpp)
else()
    set(primitives crypto.cpp)
    set(primitives_library PkgConfig::sodium)
endif()

tactus_layer(protocol PORTABLE
    SOURCES congestion.cpp connection.cpp ${primitives} feed.cpp frames.cpp handshake.cpp noise.cpp
            pieces.cpp reasons.cpp stream.cpp ticket.cpp transfer.cpp
    USES core
    LIBRARIES ${primitives_library})

if(TARGET Tactus::private_fast_aes)
    target_compile_definitions(tactus_protocol PRIVATE TACTUS_HAS_IPSEC_MB)
endif()
