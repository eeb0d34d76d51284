add_executable(hello hello.c)
target_link_libraries(hello PRIVATE savestone::savestone)

add_subdirectory(arena)

# The RPG's screen needs a POSIX terminal.
if(UNIX AND NOT EMSCRIPTEN)
  add_executable(rpg rpg/areas.c rpg/main.c rpg/rules.c rpg/saves.c rpg/screen.c rpg/tables.c)
  target_compile_definitions(rpg PRIVATE RPG_TABLES="${CMAKE_CURRENT_SOURCE_DIR}/rpg/tables")
  target_link_libraries(rpg PRIVATE savestone::savestone)

  if(SAVESTONE_TESTS)
    add_test(NAME examples.demo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rpg/demo $<TARGET_FILE:rpg>)
  endif()
endif()
