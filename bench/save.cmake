# needs: libsqlite3-dev liblmdb-dev
pkg_check_modules(save_peers REQUIRED IMPORTED_TARGET sqlite3 lmdb)
target_sources(save_bench PRIVATE save_peers.cpp)
target_link_libraries(save_bench PRIVATE bench_world_peers PkgConfig::save_peers)
