# fuzz/<name>_fuzz.c is a libFuzzer target. scripts/fuzz says where its inputs come from.
# fuzz/<name>_seeds.c, if there is one, is a program that writes seeds into the folder it is given.

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.c *_seeds.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM program)
  add_executable(${program} ${source})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE savestone::savestone
                        $<TARGET_NAME_IF_EXISTS:savestone_encryption>
                        $<TARGET_NAME_IF_EXISTS:savestone_xlsx>
                        $<TARGET_NAME_IF_EXISTS:savestone_http>)
  if(program MATCHES "_fuzz$")
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
