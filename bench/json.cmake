# needs: rapidjson-dev libcjson-dev

pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
target_link_libraries(json_bench PRIVATE PkgConfig::cjson)
# RapidJSON 1.1.0 has a member function that cannot compile and is never used.
target_compile_options(json_bench PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>)
