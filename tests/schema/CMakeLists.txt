add_test(NAME schema.mistakes
         COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER}
                 -DINCLUDE=${PROJECT_SOURCE_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cmake)
