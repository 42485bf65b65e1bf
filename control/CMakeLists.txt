foreach(layer support http maps storage cluster api host coordinator)
    add_subdirectory(${layer})
endforeach()
