tactus_layer(protocol PORTABLE
    SOURCES connection.cpp crypto.cpp feed.cpp frames.cpp handshake.cpp noise.cpp reasons.cpp
            stream.cpp ticket.cpp transfer.cpp
    USES core
    LIBRARIES PkgConfig::sodium)

if(IPSEC_MB_LIBRARY)
    target_compile_definitions(tactus_protocol PRIVATE TACTUS_HAS_IPSEC_MB)
    target_link_libraries(tactus_protocol PRIVATE ${IPSEC_MB_LIBRARY})
endif()
