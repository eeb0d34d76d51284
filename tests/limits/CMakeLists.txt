if(TARGET limits_refusal_test)
  target_link_libraries(limits_refusal_test PRIVATE formats_helpers)
endif()
