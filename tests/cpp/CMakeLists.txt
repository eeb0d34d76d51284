enable_language(CXX)

# One program, since the standard headers take longer to compile than the tests do.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cpp_test ${sources} c_twin.c)
target_link_libraries(cpp_test PRIVATE test_support)
target_compile_options(cpp_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0 -g1 -Wconversion>)
add_test(NAME cpp.binding COMMAND cpp_test)
