# WebAssembly for a browser, with Debian's clang-22, lld-22, libc++-22-dev-wasm32,
# libclang-rt-22-dev-wasm32 and wasi-libc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
# Debian 12 has its C library under this older name of the target.
set(CMAKE_CXX_FLAGS_INIT "-fno-exceptions -fvisibility=hidden -Wno-deprecated")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
