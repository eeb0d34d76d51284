# find_package(savestone [COMPONENTS encryption xlsx http]) gives savestone::savestone, a target for
# each component, and the same with _shared after the name.

include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
find_dependency(Threads)

foreach(savestone_part savestone ${savestone_FIND_COMPONENTS})
  if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/${savestone_part}-targets.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/${savestone_part}-needs.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/${savestone_part}-targets.cmake)
    set(savestone_${savestone_part}_FOUND TRUE)
  elseif(savestone_FIND_REQUIRED_${savestone_part})
    set(savestone_FOUND FALSE)
    set(savestone_NOT_FOUND_MESSAGE "This savestone has no component \"${savestone_part}\"")
  endif()
endforeach()
