// Classes and enums: what the description macros call, and the types that come of it.
#ifndef SAVESTONE_CPP_CLASSES_HPP
#define SAVESTONE_CPP_CLASSES_HPP

#include <savestone/cpp/types.hpp>

#include <cstring>
#include <source_location>
#include <string_view>
#include <utility>

namespace svs::detail {

/// Where a member of type `M` is in its struct.
template <class M> struct member {
    size_t offset;
};

template <class M> constexpr size_t length_of = std::extent_v<M>;
template <class M> using element_of = std::remove_reference_t<decltype(*std::declval<M>())>;

/// Fills a node from a description.
class describer {
public:
    describer(node &target, linker &links) : n(target), l(links) {}

    void name(const char *text, svs_kind kind) {
        n.type.name = text;
        n.type.kind = kind;
    }

    void was(const char *names) { n.was = names; }
    void empty(const svs_field &field) { n.add(field); }

    void removed(const char *field) {
        n.type.removed = n.removed.append(field).append(",").c_str();
    }

    template <class M> void field(svs_field field, member<M> at) {
        static_assert(!std::is_const_v<M> && !std::is_reference_v<M>,
                      "a load cannot write to a const or reference member");
        add(field, l.type<M>(), at.offset);
    }

    template <class M, class Count>
    void list(svs_field field, member<M> at, member<Count> count, const char *key = nullptr) {
        node &list = counted(field, key ? SVS_MAP : SVS_LIST, at, count);
        list.type.key = key;
        list.type.element = l.type<element_of<M>>();
    }

    template <class M, class Count, class Capacity>
    void vector(svs_field field, member<M *> at, member<Count> count, member<Capacity> capacity) {
        static_assert(std::is_integral_v<Capacity> && sizeof(Capacity) >= sizeof(Count));
        node &list = counted(field, SVS_LIST, at, count);
        list.type.capacity_offset = capacity.offset;
        list.type.capacity_size = sizeof(Capacity);
        list.type.element = l.type<M>();
    }

    template <class M, class Count> void bytes(svs_field field, member<M> at, member<Count> count) {
        if constexpr (!std::is_same_v<M, void *>) static_assert(sizeof(element_of<M>) == 1);
        counted(field, SVS_BYTES, at, count);
    }

    template <class M> void optional(svs_field field, member<M *> at) {
        node &pointer = n.part(SVS_OPTIONAL, sizeof(M *));
        pointer.type.layout = SVS_POINTER;
        add(field, &pointer.type, at.offset);
        pointer.type.element = l.type<M>();
    }

    template <class M> void optional_if(svs_field field, member<M> at, member<bool> flag) {
        counted(field, SVS_OPTIONAL, member<M[1]>{at.offset}, flag).type.element = l.type<M>();
    }

    template <class Tag> void cases(svs_field field, member<Tag> tag, auto describe) {
        node &choice = counted(field, SVS_UNION, member<char[1]>{0}, tag);
        choice.type.limit = 0;
        describer inner(choice, l);
        describe(inner);
    }

    template <class Count> void parallel(svs_field field, member<Count> count, auto describe) {
        node &list = counted(field, SVS_LIST, member<void *>{0}, count);
        node &row = list.part(SVS_STRUCT, n.type.size);
        list.type.layout = row.type.layout = SVS_PARALLEL;
        list.type.element = &row.type;
        describer inner(row, l);
        inner.shortest = list.type.limit;
        describe(inner);
        list.type.limit = inner.shortest;
    }

    template <class M> void column(svs_field field, member<M> at) {
        field.indirect = std::is_pointer_v<M>;
        shortest = lesser_limit(shortest, length_of<M>);
        add(field, l.type<element_of<M>>(), at.offset);
    }

private:
    node &n;
    linker &l;
    size_t shortest = 0;

    // Zero, for no limit, wraps around to the greatest.
    static size_t lesser_limit(size_t a, size_t b) { return std::min(a - 1, b - 1) + 1; }

    void add(svs_field field, const svs_type *type, size_t offset) {
        field.type = type;
        field.offset = offset;
        n.add(field);
    }

    template <class M, class Count>
    node &counted(const svs_field &field, svs_kind kind, member<M> at, member<Count> count) {
        static_assert(std::is_integral_v<Count> || std::is_enum_v<Count>, "a count is an integer");
        node &view = n.part(kind, n.type.size);
        view.type.layout = std::is_array_v<M> ? SVS_INLINE : SVS_POINTER;
        view.type.data_offset = at.offset;
        view.type.count_offset = count.offset;
        view.type.count_size = sizeof(Count);
        view.type.limit = length_of<M>;
        if constexpr (std::is_integral_v<Count> && sizeof(Count) < 4) {
            view.type.limit = lesser_limit(length_of<M>, std::numeric_limits<Count>::max());
        }
        add(field, &view.type, 0);
        return view;
    }
};

/// Zeroes the described members of one object.
struct blanker {
    char *object;

    template <class M> void field(const svs_field &, member<M> at) {
        blank(*reinterpret_cast<M *>(object + at.offset));
    }
    template <class M> void zero(member<M> at) {
        if constexpr (std::is_scalar_v<M>) std::memset(object + at.offset, 0, sizeof(M));
    }
    void zero(const auto &) {}
    void zero_all(const auto &...parts) { (zero(parts), ...); }

    void name(const char *, svs_kind) {}
    void was(const char *) {}
    void removed(const char *) {}
    void list(const auto &...parts) { zero_all(parts...); }
    void vector(const auto &...parts) { zero_all(parts...); }
    void bytes(const auto &...parts) { zero_all(parts...); }
    void optional(const auto &...parts) { zero_all(parts...); }
    void optional_if(const auto &...parts) { zero_all(parts...); }
    void cases(const auto &...parts) { zero_all(parts...); }
    void parallel(const auto &...parts) { zero_all(parts...); }
};

template <class T>
concept described = requires(describer &visit) { svs_describe(tag<T>{}, visit); };

inline std::string json_or_empty(svs_value value) {
    svs_buffer json{};
    const bool written = svs_json_write(value, nullptr, &json, nullptr) == SVS_OK;
    std::string text = written ? json.data : "";
    svs_buffer_free(&json);
    return text;
}

/// What a default-constructed `T` holds becomes each field's `initial`, so that a member which old
/// saves lack gets the value that its class gives it.
template <class T> void take_initials(node &n) {
    const auto constructed = std::make_unique<T>();
    const auto zeroed = std::make_unique<T>();
    blank(*zeroed);
    for (svs_field &field : n.fields) {
        const auto in = [&](T *object) {
            return svs_value{field.type, reinterpret_cast<char *>(object) + field.offset, 0};
        };
        const bool has_fields = field.type->kind == SVS_STRUCT || field.type->kind == SVS_ARRAY;
        if (field.initial || (!has_fields && svs_equal(in(constructed.get()), in(zeroed.get())))) {
            continue;
        }
        // Zero is not the default of a struct whose own fields have initials.
        if (has_fields && svs_default(in(zeroed.get()), nullptr, nullptr) == SVS_OK) {
            const bool same = svs_equal(in(constructed.get()), in(zeroed.get()));
            svs_free(in(zeroed.get()), nullptr);
            if (same) continue;
        }
        std::string json = json_or_empty(in(constructed.get()));
        if (!json.empty()) field.initial = n.keep(std::move(json));
    }
}

template <class T> struct shape {
    static_assert(described<T>, "describe this type with SVS_CLASS or SVS_STRUCT, and include "
                                "<savestone/savestone.hpp> for the standard containers");

    static void link(node &n, linker &l) {
        n.start(SVS_STRUCT, sizeof(T));
        describer visit(n, l);
        svs_describe(tag<T>{}, visit);
        if constexpr (std::is_default_constructible_v<T> &&
                      !std::is_trivially_default_constructible_v<T>) {
            l.then(n, take_initials<T>);
        }
    }

    static void blank(T &object) {
        blanker visit{reinterpret_cast<char *>(&object)};
        svs_describe(tag<T>{}, visit);
    }
};

// ---- Enums --------------------------------------------------------------------------------------

template <auto value> consteval std::string_view signature() {
    return std::source_location::current().function_name();
}

/// The last word of "... [with auto value = game::Job::Mage; ...]". Empty for "(Job)7".
consteval std::string_view constant_in(std::string_view signature) {
    std::string_view text = signature.substr(signature.find("value = ") + 8);
    text = text.substr(0, text.find_first_of(";]"));
    text = text.substr(text.find_last_of(":)>") + 1);
    return text.empty() || text[0] == '-' || (text[0] >= '0' && text[0] <= '9') ? "" : text;
}

/// Finds the names of the constants from -16 to 255. Any other value is refused when it is put.
template <class T, int... index> void find_members(node &n, std::integer_sequence<int, index...>) {
    using integer = std::underlying_type_t<T>;
    constexpr int first = std::is_signed_v<integer> ? -16 : 0;
    static constexpr std::string_view names[] = {
        constant_in(signature<static_cast<T>(static_cast<integer>(first + index))>())...};
    for (int i = 0; i < static_cast<int>(sizeof...(index)); i++) {
        const int value = first + i;
        if (value <= 255 && static_cast<integer>(value) == value && !names[i].empty()) {
            n.add(make_field(n.keep(std::string(names[i])), value));
        }
    }
}

template <class T>
    requires std::is_enum_v<T>
struct shape<T> : plain_shape<T> {
    static void link(node &n, linker &l) {
        n.start(SVS_ENUM, sizeof(T));
        n.type.element = l.type<std::underlying_type_t<T>>();
        if constexpr (described<T>) {
            describer visit(n, l);
            svs_describe(tag<T>{}, visit);
        } else {
            static_assert(requires { T{0}; }, "list this enum's constants with SVS_ENUM");
            find_members<T>(n, std::make_integer_sequence<int, 16 + 256>{});
        }
    }
};

} // namespace svs::detail

#endif
