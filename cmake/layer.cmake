# How a source folder becomes a library, and the compiler settings that all targets share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")

# Each layer is compiled as one unit, unless the caller says otherwise. It takes a third of the
# time, and lets the compiler inline across files. So names in anonymous namespaces must differ
# within a layer.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# In such a unit g++ takes each source for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# clang blames us for a deprecated call inside libstdc++ 12's own std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# To clear a struct of a few hundred bytes g++ would use `rep stos`, which is slow to start.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(TACTUS_HOT_OPTIONS -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign)
endif()

# A fused multiply-add would give one processor other triangles, and other hits, than the next.
if(MSVC)
    add_compile_options(/fp:precise /Zc:preprocessor /utf-8 /bigobj)
    add_compile_definitions(NOMINMAX)
else()
    add_compile_options(-ffp-contract=off)
    add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                        -Wno-missing-field-initializers)
endif()
if(TACTUS_WASM)
    # Indices are worked out in 64 bits, within the size of what they index.
    add_compile_options(-Wno-shorten-64-to-32)
endif()
if(TACTUS_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()
if(TACTUS_SANITIZE)
    add_compile_options(-fsanitize=${TACTUS_SANITIZE} -fno-sanitize-recover=all
                        -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${TACTUS_SANITIZE})
endif()

# What handles no packet is optimised less, and under a sanitizer not at all: more would cost
# minutes to build and save microseconds.
if(TACTUS_SANITIZE)
    set(TACTUS_COLD_OPTIONS -O0 $<$<BOOL:${TACTUS_FUZZ}>:-fsanitize=fuzzer-no-link>)
else()
    set(TACTUS_COLD_OPTIONS $<$<CONFIG:Release>:-O1>)
endif()

# Whether the portable layers may end up in a shared library.
if(TACTUS_WASM)
    set(TACTUS_SHARES OFF)
else()
    set(TACTUS_SHARES ON)
endif()

# Headers sit beside their sources. A link for each folder gives them their public spelling,
# <tactus/sim/world/world.hpp>.
set(TACTUS_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${TACTUS_INCLUDE_DIR}/tactus)
foreach(folder app capi client control core games match net profile replay shard sim)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${TACTUS_INCLUDE_DIR}/tactus/${folder}
         SYMBOLIC)
endforeach()

# tactus_layer(NAME [PORTABLE] [HOT] SOURCES ... [APART ...] [USES layer ...] [LIBRARIES ...])
# A PORTABLE layer also runs inside game clients, so it is built without exceptions. Sources that
# include a heavy library are compiled APART, so that a change elsewhere does not compile it again.
# The layers of control/ and app/ handle no packet, unless they are marked HOT.
function(tactus_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "PORTABLE;HOT" "" "SOURCES;APART;USES;LIBRARIES")
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    string(REGEX REPLACE "/.*" "" top_folder ${folder})

    add_library(tactus_${name} STATIC ${layer_SOURCES} ${layer_APART})
    set_source_files_properties(${layer_APART} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    list(TRANSFORM layer_USES PREPEND tactus_)
    target_include_directories(tactus_${name} PUBLIC $<BUILD_INTERFACE:${TACTUS_INCLUDE_DIR}>
                                                     $<INSTALL_INTERFACE:include/tactus/private>)
    set_target_properties(tactus_${name} PROPERTIES EXPORT_NAME private_${name})
    target_link_libraries(tactus_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LIBRARIES})
    if(layer_PORTABLE)
        target_compile_options(tactus_${name} PRIVATE -fno-exceptions ${TACTUS_HOT_OPTIONS})
        set_target_properties(tactus_${name} PROPERTIES POSITION_INDEPENDENT_CODE ${TACTUS_SHARES}
                                                        CXX_VISIBILITY_PRESET hidden)
    endif()
    if(layer_PORTABLE AND NOT top_folder STREQUAL games)
        set_property(GLOBAL APPEND PROPERTY TACTUS_client_TARGETS tactus_${name})
    elseif(NOT layer_PORTABLE)
        set_property(GLOBAL APPEND PROPERTY TACTUS_server_TARGETS tactus_${name})
    endif()
    if(top_folder MATCHES "^(control|app)$" AND NOT layer_HOT)
        target_compile_options(tactus_${name} PRIVATE ${TACTUS_COLD_OPTIONS})
        tactus_use_precompiled(tactus_${name} tactus_cold_headers)
    endif()
    if(TACTUS_FUZZ)
        target_compile_options(tactus_${name} PRIVATE -fsanitize=fuzzer-no-link)
    endif()
endfunction()
