# Every platform compiles and lints the game, but only a browser has the canvas to run it on.
add_library(arena_game OBJECT draw.c main.c rules.c saves.c)
target_link_libraries(arena_game PUBLIC savestone::savestone)

if(EMSCRIPTEN)
  set(page ${PROJECT_BINARY_DIR}/arena)
  set(canvas ${CMAKE_CURRENT_SOURCE_DIR}/canvas.js)
  configure_file(index.html ${page}/index.html COPYONLY)
  add_executable(arena)
  target_link_libraries(arena PRIVATE arena_game)
  target_link_options(arena PRIVATE --js-library=${canvas} -sENVIRONMENT=web -sALLOW_MEMORY_GROWTH
                      -sEXPORTED_FUNCTIONS=_main,_arena_frame,_arena_press,_arena_hide)
  set_target_properties(arena PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${page} LINK_DEPENDS ${canvas})
endif()
