if(TARGET Tactus::bullet)
    tactus_test(bullet_tests OWN_FLAGS SOURCES bullet_test.cpp LIBRARIES Tactus::bullet)
endif()
