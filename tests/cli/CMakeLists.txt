if(TARGET cli_helpers)
  add_dependencies(cli_helpers savestone_tool)
  target_link_libraries(cli_check_test PRIVATE codec_helpers)
endif()
