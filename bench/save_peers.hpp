// Other ways to keep the world durably, each set up as its documentation advises.
#pragma once

#include "world.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

struct Keeper {
    Keeper() = default;
    Keeper(const Keeper &) = delete;
    Keeper &operator=(const Keeper &) = delete;
    virtual ~Keeper() = default;

    /// Durable on return.
    virtual void save(World &world) = 0;
    /// The same, told which entities changed.
    virtual void save_rows(World &world, std::span<const size_t> /*rows*/) { save(world); }
    virtual World load(const svs_allocator *allocator) = 0;
};

/// A keeper of named numbers.
struct Settings : Keeper {
    virtual void save_numbers(const std::vector<std::string> &keys, int64_t first) = 0;
    /// Their sum.
    virtual int64_t load_numbers(const std::vector<std::string> &keys) = 0;
};

/// "protobuf" or "flatbuffers": one file, saved by write, sync, rename and a sync of the folder.
std::unique_ptr<Keeper> open_file_keeper(const std::string &peer, const std::string &folder);
/// A row for each entity, with its items in a blob; WAL and `synchronous=FULL`.
std::unique_ptr<Settings> open_sqlite(const std::string &folder);
/// A record for each entity, under an integer key.
std::unique_ptr<Settings> open_lmdb(const std::string &folder);
