# needs: rapidjson-dev libcjson-dev

pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
target_link_libraries(json_bench PRIVATE PkgConfig::cjson)
