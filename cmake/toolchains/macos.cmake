# macOS on ARM, by zig on the PATH. This links programs and cannot run them.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos)
find_program(zig zig REQUIRED)
set(CMAKE_C_ARCHIVE_CREATE "${zig} ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
set(CMAKE_INSTALL_NAME_TOOL true)
# zig describes only libSystem. The folder here describes the system's libiconv as well.
add_link_options(-L${CMAKE_CURRENT_LIST_DIR}/macos)
