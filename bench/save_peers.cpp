#include "save_peers.hpp"

#include "harness.h"
#include "world_peers.hpp"

#include <cstring>
#include <fcntl.h>
#include <lmdb.h>
#include <ranges>
#include <sqlite3.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

template <class T> T *allocate(const svs_allocator *allocator, size_t count) {
    if (count == 0) return nullptr;
    const size_t size = count * sizeof(T);
    return static_cast<T *>(allocator ? allocator->allocate(allocator->context, size)
                                      : malloc(size));
}

void copy_items(Entity &entity, const void *bytes, size_t size, const svs_allocator *allocator) {
    entity.item_count = size / sizeof(Stack);
    entity.items = allocate<Stack>(allocator, entity.item_count);
    if (size) memcpy(entity.items, bytes, size);
}

class FileKeeper : public Keeper {
    const WorldPeer &peer;
    std::string folder, path = folder + "/world", temporary = path + ".tmp";

public:
    FileKeeper(const WorldPeer &format, std::string where)
        : peer(format), folder(std::move(where)) {}

    void save(World &world) override {
        const std::string_view bytes = peer.encode(world);
        const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
        const int directory = open(folder.c_str(), O_RDONLY);
        bench_require(write(file, bytes.data(), bytes.size()) == std::ssize(bytes) &&
                          fdatasync(file) == 0 && close(file) == 0 &&
                          rename(temporary.c_str(), path.c_str()) == 0 && fsync(directory) == 0,
                      "cannot write a peer's file");
        close(directory);
    }

    World load(const svs_allocator *allocator) override {
        const int file = open(path.c_str(), O_RDONLY);
        const auto size = static_cast<size_t>(lseek(file, 0, SEEK_END));
        void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
        bench_require(bytes != MAP_FAILED, "cannot map a peer's file");
        const World world = peer.decode({static_cast<char *>(bytes), size}, allocator);
        munmap(bytes, size);
        close(file);
        return world;
    }
};

class Sqlite : public Settings {
    sqlite3 *db = nullptr;
    sqlite3_stmt *put_row, *get_rows, *put_number, *get_number;

    void check(bool holds) { bench_require(holds, holds ? "" : sqlite3_errmsg(db)); }
    void run(const char *sql) { check(sqlite3_exec(db, sql, nullptr, nullptr, nullptr) == 0); }
    void finish(sqlite3_stmt *statement) {
        check(sqlite3_step(statement) == SQLITE_DONE);
        sqlite3_reset(statement);
    }
    sqlite3_stmt *prepare(const char *sql) {
        sqlite3_stmt *statement = nullptr;
        check(sqlite3_prepare_v2(db, sql, -1, &statement, nullptr) == SQLITE_OK);
        return statement;
    }

    void write_rows(const World &world, auto rows) {
        run("BEGIN");
        for (const size_t row : rows) {
            const Entity &entity = world.entities[row];
            sqlite3_bind_int64(put_row, 1, static_cast<int64_t>(entity.id));
            sqlite3_bind_text(put_row, 2, entity.name, -1, SQLITE_STATIC);
            sqlite3_bind_int(put_row, 3, entity.state);
            sqlite3_bind_int(put_row, 4, entity.hp);
            sqlite3_bind_blob(put_row, 5, entity.pos, sizeof entity.pos, SQLITE_STATIC);
            sqlite3_bind_blob(put_row, 6, entity.rot, sizeof entity.rot, SQLITE_STATIC);
            sqlite3_bind_int(put_row, 7, entity.active);
            sqlite3_bind_blob64(put_row, 8, entity.items, entity.item_count * sizeof(Stack),
                                SQLITE_STATIC);
            finish(put_row);
        }
        run("COMMIT");
    }

public:
    explicit Sqlite(const std::string &folder) {
        check(sqlite3_open_v2((folder + "/world.db").c_str(), &db,
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                              nullptr) == SQLITE_OK);
        run("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-65536;"
            "PRAGMA mmap_size=268435456;"
            "CREATE TABLE IF NOT EXISTS entity(id INTEGER PRIMARY KEY, name, state, hp, pos, rot,"
            "                                  active, items);"
            "CREATE TABLE IF NOT EXISTS number(key PRIMARY KEY, value) WITHOUT ROWID");
        put_row = prepare("REPLACE INTO entity VALUES(?, ?, ?, ?, ?, ?, ?, ?)");
        get_rows = prepare("SELECT *, (SELECT count(*) FROM entity) FROM entity");
        put_number = prepare("REPLACE INTO number VALUES(?, ?)");
        get_number = prepare("SELECT value FROM number WHERE key = ?");
    }

    ~Sqlite() override {
        for (sqlite3_stmt *statement : {put_row, get_rows, put_number, get_number})
            sqlite3_finalize(statement);
        sqlite3_close(db);
    }

    void save(World &world) override {
        write_rows(world, std::views::iota(0UZ, world.entity_count));
    }
    void save_rows(World &world, std::span<const size_t> rows) override { write_rows(world, rows); }

    World load(const svs_allocator *allocator) override {
        World world = {};
        while (sqlite3_step(get_rows) == SQLITE_ROW) {
            if (!world.entities)
                world.entities = allocate<Entity>(allocator, sqlite3_column_int64(get_rows, 8));
            Entity &entity = world.entities[world.entity_count++] = {};
            entity.id = sqlite3_column_int64(get_rows, 0);
            memcpy(entity.name, sqlite3_column_text(get_rows, 1),
                   sqlite3_column_bytes(get_rows, 1));
            entity.state = sqlite3_column_int(get_rows, 2);
            entity.hp = sqlite3_column_int(get_rows, 3);
            memcpy(entity.pos, sqlite3_column_blob(get_rows, 4), sizeof entity.pos);
            memcpy(entity.rot, sqlite3_column_blob(get_rows, 5), sizeof entity.rot);
            entity.active = sqlite3_column_int(get_rows, 6);
            copy_items(entity, sqlite3_column_blob(get_rows, 7), sqlite3_column_bytes(get_rows, 7),
                       allocator);
        }
        sqlite3_reset(get_rows);
        return world;
    }

    void save_numbers(const std::vector<std::string> &keys, int64_t first) override {
        run("BEGIN");
        for (const std::string &key : keys) {
            sqlite3_bind_text(put_number, 1, key.c_str(), -1, SQLITE_STATIC);
            sqlite3_bind_int64(put_number, 2, first++);
            finish(put_number);
        }
        run("COMMIT");
    }

    int64_t load_numbers(const std::vector<std::string> &keys) override {
        int64_t sum = 0;
        run("BEGIN");
        for (const std::string &key : keys) {
            sqlite3_bind_text(get_number, 1, key.c_str(), -1, SQLITE_STATIC);
            check(sqlite3_step(get_number) == SQLITE_ROW);
            sum += sqlite3_column_int64(get_number, 0);
            sqlite3_reset(get_number);
        }
        run("COMMIT");
        return sum;
    }
};

class Lmdb : public Settings {
    static constexpr size_t fixed_size = offsetof(Entity, items);
    MDB_env *env = nullptr;

    static void check(int result) {
        bench_require(result == 0, result ? mdb_strerror(result) : "");
    }

    void transaction(unsigned flags, unsigned key_flags, auto work) {
        MDB_txn *txn = nullptr;
        MDB_dbi dbi = 0;
        check(mdb_txn_begin(env, nullptr, flags, &txn));
        check(mdb_dbi_open(txn, nullptr, key_flags, &dbi));
        work(txn, dbi);
        check(mdb_txn_commit(txn));
    }

    void write_rows(const World &world, auto rows, bool all) {
        transaction(0, MDB_INTEGERKEY, [&](MDB_txn *txn, MDB_dbi dbi) {
            MDB_cursor *cursor = nullptr;
            if (all) check(mdb_drop(txn, dbi, 0));
            check(mdb_cursor_open(txn, dbi, &cursor));
            for (const size_t row : rows) {
                Entity &entity = world.entities[row];
                const size_t items_size = entity.item_count * sizeof(Stack);
                MDB_val key = {sizeof entity.id, &entity.id},
                        record = {fixed_size + items_size, {}};
                check(mdb_cursor_put(cursor, &key, &record, MDB_RESERVE | (all ? MDB_APPEND : 0)));
                auto *bytes = static_cast<char *>(memcpy(record.mv_data, &entity, fixed_size));
                if (items_size) memcpy(bytes + fixed_size, entity.items, items_size);
            }
        });
    }

public:
    explicit Lmdb(const std::string &folder) {
        check(mdb_env_create(&env));
        check(mdb_env_set_mapsize(env, 1UZ << 30));
        check(mdb_env_open(env, folder.c_str(), 0, 0644));
    }

    ~Lmdb() override { mdb_env_close(env); }

    void save(World &world) override {
        write_rows(world, std::views::iota(0UZ, world.entity_count), true);
    }
    void save_rows(World &world, std::span<const size_t> rows) override {
        write_rows(world, rows, false);
    }

    World load(const svs_allocator *allocator) override {
        World world = {};
        transaction(MDB_RDONLY, MDB_INTEGERKEY, [&](MDB_txn *txn, MDB_dbi dbi) {
            MDB_stat stat;
            MDB_cursor *cursor = nullptr;
            check(mdb_stat(txn, dbi, &stat));
            check(mdb_cursor_open(txn, dbi, &cursor));
            world.entities = allocate<Entity>(allocator, stat.ms_entries);
            for (MDB_val key, record; mdb_cursor_get(cursor, &key, &record, MDB_NEXT) == 0;) {
                Entity &entity = world.entities[world.entity_count++];
                memcpy(&entity, record.mv_data, fixed_size);
                copy_items(entity, static_cast<char *>(record.mv_data) + fixed_size,
                           record.mv_size - fixed_size, allocator);
            }
            mdb_cursor_close(cursor);
        });
        return world;
    }

    void save_numbers(const std::vector<std::string> &keys, int64_t first) override {
        transaction(0, 0, [&](MDB_txn *txn, MDB_dbi dbi) {
            for (const std::string &name : keys) {
                MDB_val key = {name.size(), const_cast<char *>(name.data())};
                MDB_val record = {sizeof first, &first};
                check(mdb_put(txn, dbi, &key, &record, 0));
                first++;
            }
        });
    }

    int64_t load_numbers(const std::vector<std::string> &keys) override {
        int64_t sum = 0;
        transaction(MDB_RDONLY, 0, [&](MDB_txn *txn, MDB_dbi dbi) {
            for (const std::string &name : keys) {
                MDB_val key = {name.size(), const_cast<char *>(name.data())}, record;
                check(mdb_get(txn, dbi, &key, &record));
                int64_t number = 0;
                memcpy(&number, record.mv_data, sizeof number);
                sum += number;
            }
        });
        return sum;
    }
};

} // namespace

std::unique_ptr<Keeper> open_file_keeper(const std::string &peer, const std::string &folder) {
    return std::make_unique<FileKeeper>(peer == "protobuf" ? protobuf_peer : flatbuffers_peer,
                                        folder);
}

std::unique_ptr<Settings> open_sqlite(const std::string &folder) {
    return std::make_unique<Sqlite>(folder);
}

std::unique_ptr<Settings> open_lmdb(const std::string &folder) {
    return std::make_unique<Lmdb>(folder);
}
