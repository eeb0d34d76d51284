# needs: libcsv-dev

target_link_libraries(table_bench PRIVATE csv $<TARGET_NAME_IF_EXISTS:savestone_xlsx>)
target_compile_definitions(table_bench PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/../shared/samples")
