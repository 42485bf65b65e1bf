add_test(NAME Skips.OnlyTheListedAreAllowed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_test)
