foreach(layer support http webtransport maps storage cluster api host coordinator)
    add_subdirectory(${layer})
endforeach()
