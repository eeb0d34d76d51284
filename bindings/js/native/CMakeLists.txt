# The npm package's two modules. They are the C API as it is: TypeScript names the functions that it
# calls and the structs that it knows, and this file exports the first and checks the second.

set(functions ${CMAKE_CURRENT_SOURCE_DIR}/../src/native/functions.ts)
set(structs ${CMAKE_CURRENT_SOURCE_DIR}/../src/native/structs.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${functions} ${structs})

file(READ ${structs} text)
string(REGEX MATCHALL "struct\\(\"[a-z_]+\", [0-9]+" checks "${text}")
list(TRANSFORM checks REPLACE "struct\\(\"([a-z_]+)\", ([0-9]+)"
     "static_assert(sizeof(\\1) == \\2, \"update structs.ts\")")
list(JOIN checks ";\n" checks)
file(CONFIGURE OUTPUT struct_sizes.c CONTENT "#include <savestone/savestone.h>\n@checks@;\n" @ONLY)

function(savestone_add_module target declarations)
  string(REGEX MATCHALL "\"[a-z_]+\"" exports "${declarations}")
  list(TRANSFORM exports REPLACE "\"(.*)\"" "_\\1")
  list(JOIN exports , exports)
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/struct_sizes.c no_folders.c)
  target_link_libraries(${target} PRIVATE ${ARGN} savestone::savestone)
  target_link_options(${target} PRIVATE -Oz --no-entry -sMODULARIZE -sEXPORT_NAME=start
                      -sENVIRONMENT=web,worker -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
                      -sMALLOC=emmalloc -sALLOW_TABLE_GROWTH -sINITIAL_HEAP=1MB -sEXPORTED_FUNCTIONS=${exports}
                      -sEXPORTED_RUNTIME_METHODS=addFunction -sINCOMING_MODULE_JS_API=instantiateWasm)
endfunction()

file(READ ${functions} all)
string(REGEX MATCH "coreFunctions[^]]*" core "${all}")
savestone_add_module(js_core "${core}")
savestone_add_module(js_full "${all}" savestone::encryption savestone::xlsx)

# For test/browser.test.ts. It links as any game does.
add_executable(browser_game EXCLUDE_FROM_ALL ../test/game.c)
target_link_libraries(browser_game PRIVATE savestone::savestone)
