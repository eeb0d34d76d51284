# tests/<folder>/<name>_test.c is the program <folder>_<name>_test and the test <folder>.<name>.
# The folder's other .c files are linked into each of its tests. A folder with a CMakeLists.txt of
# its own is added as well. Tests whose name ends in _threads also run under TSan.

savestone_find_packages(cmocka cmocka cmocka)
include(platform.cmake)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(test_support PUBLIC savestone::savestone ${cmocka} m
                      $<TARGET_NAME_IF_EXISTS:savestone_encryption>
                      $<TARGET_NAME_IF_EXISTS:savestone_xlsx>
                      $<TARGET_NAME_IF_EXISTS:savestone_http>)

if(WIN32)
  target_link_libraries(test_support PUBLIC pthread savestone_utf8_program)
endif()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support CMakeLists.txt platform.cmake ${folders_left_out})
foreach(folder IN LISTS folders)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
  leave_out_what_cannot_build(helpers tests)
  set(libraries test_support)
  if(tests AND helpers)
    add_library(${folder}_helpers STATIC ${helpers})
    target_link_libraries(${folder}_helpers PUBLIC test_support)
    set(libraries ${folder}_helpers)
  endif()
  foreach(source IN LISTS tests)
    cmake_path(GET source STEM program)
    string(REGEX REPLACE "_test$" "" name ${program})
    add_executable(${folder}_${program} ${source})
    target_link_libraries(${folder}_${program} PRIVATE ${libraries})
    add_test(NAME ${folder}.${name} COMMAND ${folder}_${program})
  endforeach()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(${folder})
  endif()
endforeach()
