# The core library is src/<layer>/*.c. Each optional component is a folder inside its layer and a
# library of its own, so that a game links only the dependencies of what it uses.

include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)

if(WIN32)
  set(system_libraries bcrypt ole32 shell32 uuid)
else()
  find_package(Threads REQUIRED)
  set(system_libraries Threads::Threads m $<$<PLATFORM_ID:Darwin,iOS>:iconv>)
endif()

# A DLL's exports come from a .def file, so that the static library, which is made of the same
# objects, does not make a game export them too.
function(savestone_export_from_dll target)
  set(definitions $<TARGET_FILE_DIR:${target}>/${target}.def)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write-exports.cmake)
  add_custom_command(TARGET ${target}_shared PRE_LINK VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${target}>
                             -DNAME=${target} -DOUTPUT=${definitions} -P ${script})
  add_dependencies(${target}_shared ${target})
  target_link_options(${target}_shared PRIVATE ${definitions} -static)
  set_target_properties(${target}_shared PROPERTIES PREFIX "")
endfunction()

# Defines savestone::<alias> (static) and, if asked for, savestone::<alias>_shared.
function(savestone_add_library target alias)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;PACKAGES;LINK")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  if(NOT sources)
    return()
  endif()
  savestone_find_packages(dependencies ${target}_needs ${arg_PACKAGES})
  list(APPEND dependencies ${arg_LINK})

  add_library(${target}_objects OBJECT ${sources})
  target_include_directories(${target}_objects PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                       ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target}_objects PRIVATE $<$<NOT:$<BOOL:${WIN32}>>:SVS_BUILD_SHARED>)
  target_link_libraries(${target}_objects PRIVATE ${dependencies})

  add_library(${target} STATIC $<TARGET_OBJECTS:${target}_objects>)
  add_library(savestone::${alias} ALIAS ${target})
  set(libraries ${target})
  if(SAVESTONE_SHARED)
    add_library(${target}_shared SHARED $<TARGET_OBJECTS:${target}_objects>)
    add_library(savestone::${alias}_shared ALIAS ${target}_shared)
    set_target_properties(${target}_shared PROPERTIES OUTPUT_NAME ${target}
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    # A component takes private copies of the core's helpers from the static library.
    target_link_options(${target}_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
    if(WIN32)
      savestone_export_from_dll(${target})
    endif()
    list(APPEND libraries ${target}_shared)
  endif()
  foreach(library IN LISTS libraries)
    string(REPLACE ${target} ${alias} exported ${library})
    set_target_properties(${library} PROPERTIES EXPORT_NAME ${exported})
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_compile_features(${library} PUBLIC c_std_23)
    target_link_libraries(${library} PRIVATE ${dependencies})
  endforeach()
  if(SAVESTONE_INSTALL)
    savestone_install_library(${target} ${alias} "${libraries}" "${arg_PACKAGES}")
  endif()
endfunction()

# Windows programs of ours link this, so that their arguments and C library take UTF-8 paths.
if(WIN32 AND (SAVESTONE_TOOL OR SAVESTONE_TESTS))
  add_library(savestone_utf8_program INTERFACE)
  add_library(savestone_manifest OBJECT ${CMAKE_CURRENT_LIST_DIR}/utf8-program.rc)
  target_include_directories(savestone_manifest PRIVATE ${CMAKE_CURRENT_LIST_DIR})
  target_link_libraries(savestone_utf8_program INTERFACE $<TARGET_OBJECTS:savestone_manifest>)
  add_dependencies(savestone_utf8_program savestone_manifest)
endif()

savestone_add_library(savestone savestone SOURCES src/*/*.c PACKAGES libxxhash libzstd
                      LINK ${system_libraries})
if(SAVESTONE_ENCRYPTION)
  savestone_add_library(savestone_encryption encryption SOURCES src/journal/encryption/*.c
                        PACKAGES libsodium LINK savestone)
endif()
if(SAVESTONE_XLSX)
  savestone_add_library(savestone_xlsx xlsx SOURCES src/formats/xlsx/*.c
                        PACKAGES libzip expat LINK savestone)
endif()
if(SAVESTONE_HTTP)
  savestone_add_library(savestone_http http SOURCES src/sync/http/*.c
                        PACKAGES libcurl expat LINK savestone)
endif()
