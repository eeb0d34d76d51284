pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(savestone_tool ${sources})
set_target_properties(savestone_tool PROPERTIES OUTPUT_NAME savestone)
target_link_libraries(savestone_tool PRIVATE savestone::savestone PkgConfig::sqlite Threads::Threads
                      $<TARGET_NAME_IF_EXISTS:savestone_encryption>
                      $<TARGET_NAME_IF_EXISTS:savestone_xlsx>
                      $<TARGET_NAME_IF_EXISTS:savestone_http>)

include(GNUInstallDirs)
install(TARGETS savestone_tool)

# The tool writes its own man page, from the same table as its help.
if(NOT CMAKE_CROSSCOMPILING)
  set(manual ${PROJECT_BINARY_DIR}/savestone.1)
  add_custom_command(OUTPUT ${manual} COMMAND savestone_tool help --man > ${manual}
                     DEPENDS savestone_tool)
  add_custom_target(savestone_manual ALL DEPENDS ${manual})
  install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
