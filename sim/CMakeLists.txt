foreach(layer geometry schema world game replication)
    add_subdirectory(${layer})
endforeach()
