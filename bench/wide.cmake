# needs: rapidjson-dev libsodium-dev

pkg_check_modules(wide_peers REQUIRED IMPORTED_TARGET libsodium)
target_link_libraries(wide_bench PRIVATE savestone_encryption PkgConfig::wide_peers)
target_compile_definitions(wide_bench PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/../shared/samples")
# RapidJSON 1.1.0 has a member function that cannot compile and is never used.
target_compile_options(wide_bench PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>)
