# `cmake --install`: headers, libraries, a CMake package and pkg-config files.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/savestone)
set(generated ${PROJECT_BINARY_DIR}/install)

install(DIRECTORY include/savestone TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

write_basic_package_version_file(${generated}/savestone-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/savestone-config.cmake ${generated}/savestone-config-version.cmake
        DESTINATION ${package_folder})

# Each library has files of its own, so that a game needs only the dependencies of those it asks for.
function(savestone_install_library target alias libraries packages)
  install(TARGETS ${libraries} EXPORT ${target} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${target} NAMESPACE savestone:: FILE ${alias}-targets.cmake
          DESTINATION ${package_folder})
  list(JOIN packages " " packages)
  file(CONFIGURE OUTPUT ${generated}/${alias}-needs.cmake @ONLY CONTENT
       "pkg_check_modules(@target@_needs REQUIRED QUIET IMPORTED_TARGET GLOBAL @packages@)\n")
  install(FILES ${generated}/${alias}-needs.cmake DESTINATION ${package_folder})

  string(REPLACE _ - module ${target})
  set(requires "")
  if(NOT target STREQUAL savestone)
    set(requires savestone)
  endif()
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/savestone.pc.in ${generated}/${module}.pc @ONLY)
  install(FILES ${generated}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
