# bench/<area>_bench.cpp (or .c) is the program <area>_bench, with the harness and the world linked
# in. bench/<area>.cmake, if there is one, is then included to add its peers. bench/run installs the
# Debian packages that any file here names on a line `# needs: PACKAGES`.
#
# needs: libprotobuf-dev protobuf-compiler libflatbuffers-dev flatbuffers-compiler libcereal-dev

enable_language(CXX)

add_library(bench_support STATIC harness.cpp world.c)
target_include_directories(bench_support PUBLIC .)
target_compile_definitions(bench_support PRIVATE BENCH_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(bench_support PUBLIC savestone::savestone)

# Link bench_world_peers to use world_peers.hpp.
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/world.pb.cc ${generated}/world.pb.h ${generated}/world_generated.h
  COMMAND protoc --cpp_out=${generated} world.proto
  COMMAND flatc --cpp -o ${generated} world.fbs
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS world.proto world.fbs)
add_library(bench_world_peers STATIC EXCLUDE_FROM_ALL world_peers.cpp ${generated}/world.pb.cc
                                     ${generated}/world_generated.h)
target_include_directories(bench_world_peers SYSTEM PRIVATE ${generated})
target_link_libraries(bench_world_peers PUBLIC bench_support PRIVATE PkgConfig::protobuf)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp *_bench.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM program)
  string(REGEX REPLACE "_bench$" "" area ${program})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE bench_support)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${area}.cmake OPTIONAL)
endforeach()
