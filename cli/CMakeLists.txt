file(GLOB sources CONFIGURE_DEPENDS *.c)
if(WIN32)
  # The commands for tables and sync need SQLite, libzip, libcurl and a POSIX terminal.
  list(FILTER sources EXCLUDE REGEX "/(table[a-z_]*|sync)\\.c$")
  add_compile_definitions(_GNU_SOURCE) # For vasprintf.
  set(needs savestone_utf8_program pthread)
else()
  list(FILTER sources EXCLUDE REGEX "/windows\\.c$")
  savestone_find_packages(needs sqlite sqlite3)
  list(APPEND needs Threads::Threads)
endif()
add_executable(savestone_tool ${sources})
set_target_properties(savestone_tool PROPERTIES OUTPUT_NAME savestone)
target_link_libraries(savestone_tool PRIVATE savestone::savestone ${needs}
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
