// A store: the slots of one game.
#ifndef SAVESTONE_CPP_STORE_HPP
#define SAVESTONE_CPP_STORE_HPP

#include <savestone/cpp/slot.hpp>

namespace svs {

/// Turns a save of version `from` into one of version `to`, by default the next. With no `run`,
/// those versions need no step. A failure or an exception undoes the whole migration.
struct step {
    uint32_t from = 0;
    uint32_t to = 0;
    std::function<result<>(entries)> run{};
    std::string name{};
};

/// See svs_store_options.
struct store_options {
    std::string game{};
    std::string folder{};
    const svs_backend *backend = nullptr;
    uint32_t version = 1;
    uint32_t keep = 0;
    std::vector<step> steps{};
    /// Puts entries from the game's old files and gives their version, or fails with SVS_ABSENT.
    std::function<result<uint32_t>(entries)> legacy{};
    svs_encryption encryption{};
    const svs_allocator *allocator = nullptr;
    svs_limits limits{};
    svs_jobs jobs{};
    bool compress = false;
    bool read_only = false;
};

struct slot_options {
    bool new_game = false;
    bool must_exist = false;
    bool read_only = false;
    uint64_t generation = 0;
};

/// Copies share one store, which closes with the last of them and of its slots.
class store {
public:
    static result<store> open(store_options options) {
        auto state = std::make_shared<shared>(std::move(options));
        std::vector<svs_step> steps;
        for (step &s : state->options.steps) steps.push_back(plain_step(s));
        svs_store_options plain = plain_options(state->options);
        plain.steps = steps.data();
        plain.step_count = steps.size();
        return detail::call(svs_store_open, &plain).transform([&](svs_store *opened) {
            state->owned.reset(opened);
            return store(std::move(state));
        });
    }

    svs_store *handle() const { return state->owned.get(); }

    result<slot> open_slot(text name, slot_options options = {}) {
        return open_with(svs_slot_open_with, name, options);
    }
    /// The slot can be used once poll() has given its SVS_EVENT_OPENED.
    result<slot> open_slot_async(text name, slot_options options = {}) {
        return open_with(svs_slot_open_async, name, options);
    }

    /// Once a frame: `while (auto event = store.poll()) ...`
    std::optional<svs_event> poll() {
        svs_event event;
        return svs_store_poll(handle(), &event) ? std::optional(event) : std::nullopt;
    }
    bool busy() const { return svs_store_busy(handle()); }
    result<> flush() { return detail::call(svs_store_flush, handle()); }

    /// The most recent first.
    result<saves> list() { return detail::list_saves(svs_store_list, handle()); }
    result<bool> exists(text name) {
        result<> found = detail::call(svs_store_find, handle(), name);
        if (found || found.error().status == SVS_ABSENT) return found.has_value();
        return std::unexpected(std::move(found.error()));
    }
    result<> copy(text from, text to) { return detail::call(svs_store_copy, handle(), from, to); }
    result<> rename(text from, text to) {
        return detail::call(svs_store_rename, handle(), from, to);
    }
    result<> remove(text name) { return detail::call(svs_store_delete, handle(), name); }

private:
    struct shared {
        store_options options;
        detail::owner<svs_store, svs_store_close> owned{};
    };
    std::shared_ptr<shared> state;

    explicit store(std::shared_ptr<shared> opened) : state(std::move(opened)) {}

    static const char *or_null(const std::string &text) {
        return text.empty() ? nullptr : text.c_str();
    }

    static svs_status run_step(svs_slot *slot, void *context, svs_error *failure) {
        return detail::guard(SVS_MIGRATION_FAILED, failure,
                             [&] { return static_cast<step *>(context)->run(entries(slot)); });
    }

    static svs_status run_legacy(svs_slot *slot, uint32_t *version, void *context,
                                 svs_error *failure) {
        const auto &legacy = static_cast<store_options *>(context)->legacy;
        return detail::guard(SVS_MIGRATION_FAILED, failure, [&] {
            return legacy(entries(slot)).transform([&](uint32_t found) { *version = found; });
        });
    }

    static svs_step plain_step(step &s) {
        svs_step plain{};
        plain.from = s.from;
        plain.to = s.to;
        plain.run = s.run ? run_step : nullptr;
        plain.name = or_null(s.name);
        plain.context = &s;
        return plain;
    }

    static svs_store_options plain_options(store_options &options) {
        svs_store_options plain{};
        plain.game = or_null(options.game);
        plain.folder = or_null(options.folder);
        plain.backend = options.backend;
        plain.version = options.version;
        plain.keep = options.keep;
        plain.legacy = options.legacy ? run_legacy : nullptr;
        plain.context = &options;
        plain.encryption = options.encryption;
        plain.allocator = options.allocator;
        plain.limits = options.limits;
        plain.jobs = options.jobs;
        plain.compress = options.compress;
        plain.read_only = options.read_only;
        return plain;
    }

    result<slot> open_with(decltype(svs_slot_open_with) *function, text name,
                           slot_options options) {
        svs_slot_options plain{};
        plain.new_game = options.new_game;
        plain.must_exist = options.must_exist;
        plain.read_only = options.read_only;
        plain.generation = options.generation;
        return detail::call(function, handle(), name, &plain).transform([&](svs_slot *opened) {
            return slot(opened, state);
        });
    }
};

} // namespace svs

#endif
