if(TARGET cli_helpers)
  add_dependencies(cli_helpers savestone_tool)
endif()
