# Tactus::bullet, for <tactus/bullet.hpp>, if Bullet is installed where the game is built. It is all
# headers, so Tactus itself builds without Bullet. The installed SDK reads this file too.

find_package(Bullet MODULE QUIET)
if(BULLET_FOUND AND NOT TARGET Tactus::bullet)
    add_library(Tactus::bullet INTERFACE IMPORTED)
    target_include_directories(Tactus::bullet INTERFACE ${BULLET_INCLUDE_DIRS})
    target_link_libraries(Tactus::bullet INTERFACE Tactus::game
        ${BULLET_DYNAMICS_LIBRARY} ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
    # A fused multiply-add on one side only would make every prediction slightly wrong.
    target_compile_options(Tactus::bullet INTERFACE
        $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
endif()
