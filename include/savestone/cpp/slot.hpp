// A slot and its entries. <savestone/store.h> and its neighbours say what each call does.
#ifndef SAVESTONE_CPP_SLOT_HPP
#define SAVESTONE_CPP_SLOT_HPP

#include <savestone/autosave.h>
#include <savestone/cpp/values.hpp>
#include <savestone/migrate.h>
#include <savestone/slots.h>

#include <functional>
#include <span>

namespace svs {

/// A list of saves, for a load menu or a history.
class saves : public std::span<const svs_save_info> {
public:
    explicit saves(svs_saves *list) : span(list->items, list->count), owned(list) {}

private:
    detail::owner<svs_saves, svs_saves_free> owned;
};

namespace detail {

template <class Function, class Handle> result<saves> list_saves(Function function, Handle handle) {
    svs_saves *list = nullptr;
    return call(function, handle, &list).transform([&] { return saves(list); });
}

} // namespace detail

struct summary {
    std::string title{};
    std::string scene{};
    double play_seconds = 0;
    std::vector<std::pair<std::string, std::string>> fields{};
    std::string_view thumbnail{};
};

/// The entries of a slot that someone else owns: what a migration step or a callback is given.
class entries {
public:
    explicit entries(svs_slot *borrowed) : raw(borrowed) {}
    svs_slot *handle() const { return raw; }

    template <class T> result<> put(text key, const T &value) {
        return detail::call(svs_put, raw, key, as(value));
    }
    result<> put(text key, const char *value) { return put(key, std::string(value)); }

    /// Fails with SVS_ABSENT if there is no such entry.
    template <class T> result<T> get(text key) { return detail::make<T>(svs_get_with, raw, key); }

    /// Overwrites the described members of an object that exists. On failure it is unchanged.
    template <class T> result<> get(text key, T &out) {
        static_assert(!std::is_const_v<T>);
        return detail::call(svs_get, raw, key, as(out));
    }

    /// Gives `fresh` only if there is no such entry; one that cannot be read is still an error.
    template <class T> result<T> get_or(text key, T fresh = T{}) {
        result<> got = get(key, fresh);
        if (got || got.error().status == SVS_ABSENT) return fresh;
        return std::unexpected(std::move(got.error()));
    }

    /// Reads only the fields that `T` has.
    template <class T> result<T> peek(text key) {
        T part{};
        return detail::call(svs_peek, raw, key, as(part)).transform([&] {
            return std::move(part);
        });
    }

    /// Writes only the fields that `T` has, and keeps the others.
    template <class T> result<> amend(text key, const T &part) {
        return detail::call(svs_amend, raw, key, as(part));
    }

    /// Peeks, lets `change` alter the part, and amends: a whole migration step.
    template <class T> result<> change(text key, std::invocable<T &> auto change) {
        return peek<T>(key).and_then([&](T part) {
            change(part);
            return amend(key, part);
        });
    }

    result<> remove(text key) { return detail::call(svs_remove, raw, key); }
    result<> move(text from, text to) { return detail::call(svs_move, raw, from, to); }
    bool has(text key) const { return svs_has(raw, key); }

    std::vector<std::string> keys(text prefix = "") const {
        std::vector<std::string> found;
        for (const char *key = svs_next_key(raw, prefix, nullptr); key;
             key = svs_next_key(raw, prefix, key)) {
            found.emplace_back(key);
        }
        return found;
    }

    result<> put_summary(const summary &shown) {
        std::vector<svs_custom_field> fields;
        fields.reserve(shown.fields.size());
        for (const auto &[name, value] : shown.fields)
            fields.push_back({name.c_str(), value.c_str()});
        const svs_summary plain{shown.title.c_str(),
                                shown.scene.c_str(),
                                shown.play_seconds,
                                fields.data(),
                                fields.size(),
                                detail::span_of(shown.thumbnail),
                                {}};
        return detail::call(svs_put_summary, raw, &plain);
    }

protected:
    svs_slot *raw;
};

struct save_options {
    bool snapshot = false;
    bool pin = false;
};

struct autosave_options {
    double interval = 60; ///< Seconds between snapshots; negative for none.
    double spacing = 1;   ///< The least seconds between two saves by autosave_now.
    std::function<result<>(entries)> collect{};
};

/// An open slot. It keeps its store open, and closing it waits for the saves that were started.
class slot : public entries {
public:
    slot(svs_slot *opened, std::shared_ptr<void> its_store)
        : entries(opened),
          state(new shared{std::move(its_store), {}, decltype(shared::owned)(opened)}) {}

    const svs_save_info *info() const { return svs_slot_info(raw); }
    const svs_report *report() const { return svs_slot_report(raw); }
    float progress() const { return svs_slot_progress(raw); }

    result<> save(save_options options = {}) { return save_with(svs_save, options); }
    result<> save_async(save_options options = {}) { return save_with(svs_save_async, options); }
    result<> save_as(text name) { return detail::call(svs_save_as, raw, name); }

    /// Every save puts `object` first. It must stay in place until it is unbound.
    template <class T> result<> bind(text key, T &object) {
        return detail::call(svs_bind, raw, key, as(object));
    }
    void unbind(text key) { svs_unbind(raw, key); }

    result<> autosave(autosave_options options = {}) {
        svs_autosave_options plain{};
        plain.interval = options.interval;
        plain.spacing = options.spacing;
        plain.context = state.get();
        plain.collect = [](svs_slot *from, void *context, svs_error *failure) {
            const auto &collect = static_cast<shared *>(context)->collect;
            return detail::guard(SVS_MISUSE, failure,
                                 [&] { return collect ? collect(entries(from)) : result<>(); });
        };
        state->collect = std::move(options.collect);
        return detail::call(svs_autosave_start, raw, &plain);
    }
    void autosave_now() { svs_autosave_now(raw); }
    void autosave_stop() { svs_autosave_stop(raw); }

    /// Autosave waits for as long as the result lives.
    [[nodiscard]] auto hold_autosave() {
        svs_autosave_hold(raw);
        return std::shared_ptr<void>(
            raw, [keep = state](svs_slot *held) { svs_autosave_release(held); });
    }

    result<saves> history() { return detail::list_saves(svs_slot_history, raw); }
    result<> revert() { return detail::call(svs_slot_revert, raw); }
    result<> new_game() { return detail::call(svs_slot_new_game, raw); }
    result<> restore(uint64_t generation) {
        return detail::call(svs_slot_restore, raw, generation);
    }
    result<> restore_stable() { return detail::call(svs_slot_restore_stable, raw); }
    result<> restore_backup() { return detail::call(svs_slot_restore_backup, raw); }
    result<> pin(uint64_t generation, bool pinned = true) {
        return detail::call(svs_slot_pin, raw, generation, pinned);
    }

    result<saves> conflicts() { return detail::list_saves(svs_slot_conflicts, raw); }
    result<> resolve(const svs_save_info *chosen) {
        return detail::call(svs_slot_resolve, raw, chosen);
    }

private:
    struct shared {
        std::shared_ptr<void> store;
        std::function<result<>(entries)> collect;
        detail::owner<svs_slot, svs_slot_close> owned;
    };
    std::shared_ptr<shared> state; // Copies share the slot, which closes with the last of them.

    result<> save_with(decltype(svs_save) *function, save_options options) {
        const svs_save_options plain{options.snapshot, options.pin, {}};
        return detail::call(function, raw, &plain);
    }
};

} // namespace svs

#endif
