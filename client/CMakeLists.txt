tactus_layer(client PORTABLE
    SOURCES client.cpp clock_sync.cpp handshaker.cpp predictor.cpp presentation.cpp smoother.cpp
            stage.cpp
    USES sim protocol udp)
