# What a game that is built with Emscripten needs besides the static library, and the npm package's
# modules.

set(browser_library ${PROJECT_SOURCE_DIR}/src/storage/browser_library.js)
# Values nested to the default limit of 1,000 do not fit Emscripten's stack of 64 KiB.
target_link_options(savestone INTERFACE $<BUILD_INTERFACE:--js-library=${browser_library}>
                    $<INSTALL_INTERFACE:--js-library=$<INSTALL_PREFIX>/share/savestone/browser_library.js>
                    -sSTACK_SIZE=1MB -sALLOW_MEMORY_GROWTH)
set_property(TARGET savestone PROPERTY INTERFACE_LINK_DEPENDS $<BUILD_INTERFACE:${browser_library}>)
if(SAVESTONE_INSTALL)
  install(FILES ${browser_library} DESTINATION share/savestone)
endif()

# Players wait for the download, so what does not run for each value is compiled for size alone.
file(GLOB cold_sources src/journal/*.c src/save/*.c src/schema/*.c src/storage/*.c src/value/json_*.c
                       src/value/number_*.c)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:MinSizeRel>:-Oz>)

if(PROJECT_IS_TOP_LEVEL AND SAVESTONE_ENCRYPTION AND SAVESTONE_XLSX)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bindings/js/native)
endif()
