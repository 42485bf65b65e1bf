add_test(NAME Layers.EachUsesOnlyWhatItMay
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_SOURCE_DIR})
add_test(NAME Layers.TheCheckRejectsEachKindOfBreach
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_test)
