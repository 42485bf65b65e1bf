# The only target that sees libxdp and libbpf. It links nothing of ours, and `tactus` loads it when
# asked to. The filter is compiled for the kernel's BPF machine, and the module carries the result.
set(filter ${CMAKE_CURRENT_BINARY_DIR}/filter.bpf.o)
list(TRANSFORM xdp_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE bpf_includes)
add_custom_command(OUTPUT ${filter}
    COMMAND ${xdp_CLANG} --target=bpf -ffreestanding -O2 -g -Wall -Wextra
            $<$<BOOL:${TACTUS_WARNINGS_AS_ERRORS}>:-Werror> -fdebug-compilation-dir=.
            ${bpf_includes} -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
            -c filter.bpf.c -o ${filter}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS filter.bpf.c filter_settings.h
    COMMAND_EXPAND_LISTS)

# The assembler reads the object, so no other tool needs it to exist.
set(carrier ${CMAKE_CURRENT_BINARY_DIR}/filter_object.cpp)
file(CONFIGURE OUTPUT ${carrier} @ONLY CONTENT [[
asm(".pushsection .rodata; .balign 8;"
    ".globl tactus_xdp_filter, tactus_xdp_filter_end;"
    ".hidden tactus_xdp_filter, tactus_xdp_filter_end;"
    "tactus_xdp_filter: .incbin \"@filter@\"; tactus_xdp_filter_end: .popsection");
]])
set_source_files_properties(${carrier} PROPERTIES
    OBJECT_DEPENDS ${filter} SKIP_UNITY_BUILD_INCLUSION ON)

add_library(tactus_xdp MODULE card.cpp filter.cpp queue.cpp socket.cpp ../descriptor.cpp ${carrier})
target_include_directories(tactus_xdp PRIVATE ${TACTUS_INCLUDE_DIR})
target_link_libraries(tactus_xdp PRIVATE PkgConfig::xdp)
set_target_properties(tactus_xdp PROPERTIES
    OUTPUT_NAME tactus-xdp
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    CXX_VISIBILITY_PRESET hidden)

# Any target that can load the module depends on it, so that both are built.
add_dependencies(tactus_io tactus_xdp)
