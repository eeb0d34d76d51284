add_custom_command(
  OUTPUT ${generated}/scene.pb.cc ${generated}/scene.pb.h
  COMMAND protoc --cpp_out=${generated} scene.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS scene.proto)
target_sources(scene_bench PRIVATE ${generated}/scene.pb.cc)
target_include_directories(scene_bench SYSTEM PRIVATE ${generated})
target_link_libraries(scene_bench PRIVATE PkgConfig::protobuf)
