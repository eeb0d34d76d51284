// Designers' tables as arrays of the game's classes. <savestone/table.h> has the rest.
#ifndef SAVESTONE_CPP_TABLES_HPP
#define SAVESTONE_CPP_TABLES_HPP

#include <savestone/cpp/slot.hpp>
#include <savestone/reconcile.h>
#include <savestone/tables.h>

namespace svs {

namespace detail {

/// `Row` with no C++ containers in it, which a table's worker can fill without calling the game.
template <class Row> result<const svs_type *> plain_type_of() {
    static const result<const svs_type *> plain = []() -> result<const svs_type *> {
        static svs_schema *schema = nullptr;
        buffer json;
        return call(svs_schema_to_json, type_of<Row>(), nullptr, json.handle())
            .and_then([&] { return call(svs_schema_from_json, span_of(json), nullptr, &schema); })
            .transform([] { return svs_schema_root(schema); });
    }();
    return plain;
}

} // namespace detail

/// The rows of one table, which never change. Copies share them.
template <class Row> class table {
public:
    static result<table> load(text path, svs_table_options options = {}) {
        return detail::plain_type_of<Row>().and_then([&](const svs_type *type) {
            options.type = type;
            return detail::call(svs_table_load, path, &options).and_then(from);
        });
    }

    /// Takes one hold on a table, and makes a `Row` of each of its rows.
    static result<table> from(svs_table *held) {
        auto made = std::make_shared<shared>();
        made->owned.reset(held);
        return detail::call(svs_copy, svs_table_value(held), as(made->rows), nullptr)
            .transform([&] { return table(std::move(made)); });
    }

    svs_table *handle() const { return state->owned.get(); }
    auto begin() const { return state->rows.begin(); }
    auto end() const { return state->rows.end(); }
    size_t size() const { return state->rows.size(); }

    /// Null if no row has this id.
    const Row *find(std::integral auto id) const {
        return at(svs_table_find(handle(), static_cast<int64_t>(id)));
    }
    const Row *find(text id) const { return at(svs_table_find_text(handle(), id)); }

private:
    struct shared {
        detail::owner<svs_table, svs_table_release> owned;
        std::vector<Row> rows;
    };
    std::shared_ptr<const shared> state;

    explicit table(std::shared_ptr<const shared> loaded) : state(std::move(loaded)) {}
    const Row *at(int32_t row) const {
        return row < 0 ? nullptr : &state->rows[static_cast<size_t>(row)];
    }
};

/// A folder or a pack of tables, cached by name.
class tables {
public:
    static result<tables> open(const svs_tables_options &options) {
        return detail::call(svs_tables_open, &options).transform([](svs_tables *set) {
            return tables(set);
        });
    }
    static result<tables> open(text folder) {
        svs_tables_options options{};
        options.folder = folder;
        return open(options);
    }

    svs_tables *handle() const { return owned.get(); }

    /// Gives a table its class, before the first get().
    template <class Row> result<> define(text name, svs_table_options options = {}) {
        return detail::plain_type_of<Row>().and_then([&](const svs_type *type) {
            options.type = type;
            return detail::call(svs_tables_define, handle(), name, &options);
        });
    }

    /// Copies the rows, so keep the result until the next reload.
    template <class Row> result<table<Row>> get(text name) {
        return detail::call(svs_tables_get, handle(), name).and_then(table<Row>::from);
    }

    result<> reload() { return detail::call(svs_tables_reload, handle()); }

    /// See svs_slot_reconcile.
    result<> reconcile(slot &saved, svs_report *report = nullptr) {
        return detail::call(svs_slot_reconcile, saved.handle(), svs_tables_resolve, handle(),
                            report);
    }

private:
    detail::owner<svs_tables, svs_tables_close> owned;

    explicit tables(svs_tables *opened) : owned(opened) {}
};

} // namespace svs

#endif
