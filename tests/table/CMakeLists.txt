if(TARGET table_sheets_test)
  target_link_libraries(table_sheets_test PRIVATE formats_helpers)
endif()
