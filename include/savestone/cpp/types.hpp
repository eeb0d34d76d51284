// Turns C++ types into svs_type, once each, at first use.
#ifndef SAVESTONE_CPP_TYPES_HPP
#define SAVESTONE_CPP_TYPES_HPP

#include <savestone/json.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

/// Brings the global namespace into the search for svs_describe, so that a library's type can be
/// described there.
struct svs_global_namespace;

namespace svs::detail {

template <class T, class = svs_global_namespace> struct tag {};

/// The members of svs_field that a description may set, in the order that C++ wants them given.
struct field_options {
    const char *was = nullptr;
    const char *initial = nullptr;
    const char *row_of = nullptr;
    const char *none = nullptr;
    const char *min = nullptr;
    const char *max = nullptr;
    uint32_t number = 0;
    svs_wire wire = SVS_VARINT;
    bool required = false;
    bool unique = false;
};

inline svs_field make_field(const char *name, int64_t tag = 0, const field_options &options = {}) {
    svs_field field{};
    field.name = name;
    field.tag = tag;
    field.was = options.was;
    field.initial = options.initial;
    field.row_of = options.row_of;
    field.none = options.none;
    field.min = options.min;
    field.max = options.max;
    field.number = options.number;
    field.wire = options.wire;
    field.required = options.required;
    field.unique = options.unique;
    return field;
}

/// A type and all that it points to. Never freed, so that it outlives every static object.
struct node {
    svs_type type{};
    svs_type_cache cache{};
    std::vector<svs_field> fields;
    std::string removed;
    const char *was = nullptr; ///< The type's earlier names, for when it is a variant's case.
    std::deque<std::string> texts;
    std::vector<std::unique_ptr<node>> parts;

    const char *keep(std::string text) { return texts.emplace_back(std::move(text)).c_str(); }

    void add(const svs_field &field) {
        fields.push_back(field);
        type.fields = fields.data();
        type.field_count = fields.size();
    }

    node &part(svs_kind kind, size_t size) {
        node &added = *parts.emplace_back(std::make_unique<node>());
        added.start(kind, size);
        return added;
    }

    void start(svs_kind kind, size_t size) {
        type.kind = kind;
        type.size = size;
        type.cache = &cache;
    }

    void forget_facts() {
        cache = {};
        for (const auto &inner : parts) inner->forget_facts();
    }
};

/// How one C++ type is described: `link` fills its node, and `blank` gives its described members
/// the zero value that a load expects to find, whatever a constructor put there.
template <class T> struct shape;

/// Makes the nodes that one type needs. Defaults are read only once all of them exist, since a type
/// may be recursive.
class linker {
public:
    template <class T> node &link() {
        static node *made = nullptr;
        if (made) return *made;
        made = new node;
        started.push_back(made);
        shape<T>::link(*made, *this);
        return *made;
    }

    template <class T> const svs_type *type() { return &link<std::remove_cv_t<T>>().type; }

    void then(node &target, void (*last)(node &)) { finishers.emplace_back(&target, last); }

    void finish() {
        for (auto [target, finisher] : finishers) {
            finisher(*target);
            for (node *made : started) made->forget_facts();
        }
    }

private:
    std::vector<node *> started;
    std::vector<std::pair<node *, void (*)(node &)>> finishers;
};

inline std::recursive_mutex &linker_lock() {
    static auto &lock = *new std::recursive_mutex;
    return lock;
}

template <class T> void blank(T &value) { shape<T>::blank(value); }

/// For elements that were just value-initialized.
template <class T> T *blank_all(T *first, size_t count) {
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
        for (size_t i = 0; i < count; i++) blank(first[i]);
    }
    return first;
}

template <class T> struct plain_shape {
    static void blank(T &value) { value = T{}; }
};

template <class T> consteval svs_kind number_kind() {
    static_assert(sizeof(T) <= 8, "savestone has no number this wide");
    if constexpr (std::is_same_v<T, bool>) return SVS_BOOL;
    if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? SVS_F32 : SVS_F64;
    const bool is_signed = std::is_signed_v<T> || std::is_same_v<T, char>;
    return static_cast<svs_kind>((is_signed ? SVS_I8 : SVS_U8) + std::countr_zero(sizeof(T)));
}

template <class T>
    requires std::is_arithmetic_v<T>
struct shape<T> : plain_shape<T> {
    static void link(node &n, linker &) { n.start(number_kind<T>(), sizeof(T)); }
};

template <> struct shape<svs_any> : plain_shape<svs_any> {
    static void link(node &n, linker &) { n.start(SVS_ANY, sizeof(svs_any)); }
};

template <> struct shape<svs_text> : plain_shape<svs_text> {
    static void link(node &n, linker &) { n.type = *svs_basic_type(SVS_STRING); }
};

template <class T>
    requires std::is_same_v<T, char *> || std::is_same_v<T, const char *>
struct shape<T> : plain_shape<T> {
    static void link(node &n, linker &) {
        n.start(SVS_STRING, sizeof(T));
        n.type.layout = SVS_POINTER;
        n.type.nullable = true;
    }
};

template <class Array, class T, size_t N> struct array_shape {
    static void link(node &n, linker &l) {
        constexpr bool is_string = std::is_same_v<Array, char[N]>;
        n.start(is_string ? SVS_STRING : SVS_ARRAY, sizeof(Array));
        n.type.limit = N - is_string;
        if (!is_string) n.type.element = l.type<T>();
    }
    static void blank(Array &array) {
        for (T &element : array) detail::blank(element);
    }
};

template <class T, size_t N> struct shape<T[N]> : array_shape<T[N], T, N> {};

} // namespace svs::detail

namespace svs {

/// The svs_type of a number, an enum, a described class, or a container of those.
template <class T> const svs_type *type_of() {
    static const svs_type *const type = [] {
        const std::scoped_lock lock(detail::linker_lock());
        detail::linker linker;
        const svs_type *linked = linker.type<T>();
        linker.finish();
        return linked;
    }();
    return type;
}

/// An object as a value for the C API.
template <class T> svs_value as(T &object) {
    return {type_of<std::remove_cv_t<T>>(), const_cast<std::remove_cv_t<T> *>(&object), 0};
}

} // namespace svs

#endif
