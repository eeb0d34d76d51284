// The standard containers, and others with the same interfaces, as foreign types with hooks.
#ifndef SAVESTONE_CPP_CONTAINERS_HPP
#define SAVESTONE_CPP_CONTAINERS_HPP

#include <savestone/cpp/classes.hpp>

#include <array>
#include <cstddef>
#include <iterator>
#include <optional>
#include <ranges>
#include <variant>

namespace svs::detail {

/// Hooks may not throw, and the only failure that they can report is a lack of memory.
template <class Work> auto or_failure(Work work) noexcept -> decltype(work()) {
#ifdef __cpp_exceptions
    try {
        return work();
    } catch (...) {
        return {};
    }
#else
    return work();
#endif
}

/// The hooks that every container shares. `Self` adds count, read and write.
template <class C, class Self> struct foreign_shape : plain_shape<C> {
    static const C &of(const void *container) { return *static_cast<const C *>(container); }
    static C &of(void *container) { return *static_cast<C *>(container); }

    static constexpr void (*end_read)(void *) = nullptr;
    static constexpr bool (*end_write)(void *, void *, size_t) = nullptr;

    static void start(node &n, svs_kind kind) {
        static constexpr svs_hooks hooks = {
            [](void *container) noexcept { ::new (container) C(); },
            [](void *container) noexcept { of(container).~C(); },
            [](void *to, void *from) noexcept { of(to) = std::move(of(from)); },
            [](const void *container) noexcept -> size_t { return Self::count(of(container)); },
            [](const void *container) noexcept {
                const void *first = or_failure([&] { return Self::read(of(container)); });
                return const_cast<void *>(first);
            },
            Self::end_read,
            [](void *container, size_t count) noexcept -> void * {
                return or_failure([&] { return Self::write(of(container), count); });
            },
            Self::end_write,
        };
        n.start(kind, sizeof(C));
        n.type.layout = SVS_FOREIGN;
        n.type.hooks = &hooks;
    }
};

template <class T, size_t N>
struct shape<std::array<T, N>> : array_shape<std::array<T, N>, T, N> {};

// ---- Strings and vectors ------------------------------------------------------------------------

template <class C>
concept contiguous_container =
    !described<C> && std::ranges::contiguous_range<C> && requires(C c) { c.resize(size_t{}); };

template <contiguous_container C> struct shape<C> : foreign_shape<C, shape<C>> {
    using T = std::ranges::range_value_t<C>;
    static constexpr bool is_string = sizeof(T) == 1 && requires(C c) { c.c_str(); };

    static void link(node &n, linker &l) {
        if constexpr (is_string || std::is_same_v<T, std::byte>) {
            shape::start(n, is_string ? SVS_STRING : SVS_BYTES);
        } else {
            shape::start(n, SVS_LIST);
            n.type.element = l.type<T>();
        }
    }
    static void blank(C &c) { c.clear(); }
    static size_t count(const C &c) { return c.size(); }
    static const T *read(const C &c) { return c.data(); }
    static T *write(C &c, size_t count) {
        c.clear();
        c.resize(count);
        return blank_all(c.data(), count);
    }
};

// ---- Maps, sets, deques and lists ---------------------------------------------------------------

template <class K, class V> struct pair_shape {
    using pair = std::pair<K, V>;

    static void link(node &n, linker &l, const char *first, const char *second) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
        n.start(SVS_STRUCT, sizeof(pair));
        describer visit(n, l);
        visit.field(make_field(first), member<K>{offsetof(pair, first)});
        visit.field(make_field(second), member<V>{offsetof(pair, second)});
#pragma GCC diagnostic pop
    }
    static void blank(pair &both) {
        detail::blank(both.first);
        detail::blank(both.second);
    }
};

template <class A, class B> struct shape<std::pair<A, B>> : pair_shape<A, B> {
    static void link(node &n, linker &l) { pair_shape<A, B>::link(n, l, "first", "second"); }
};

template <class C>
concept scattered_container = !described<C> && !std::ranges::contiguous_range<C> &&
                              std::ranges::sized_range<C> && requires(C c) { c.clear(); };

template <class C> struct writable_element {
    using type = C::value_type;
};

template <class C>
    requires requires { typename C::mapped_type; }
struct writable_element<C> {
    using type = std::pair<typename C::key_type, typename C::mapped_type>;
};

template <scattered_container C> struct shape<C> : foreign_shape<C, shape<C>> {
    using T = writable_element<C>::type;
    static constexpr bool is_map = requires { typename C::mapped_type; };

    static void link(node &n, linker &l) {
        shape::start(n, SVS_LIST);
        if constexpr (is_map) {
            node &entry = n.part(SVS_STRUCT, sizeof(T));
            n.type.element = &entry.type;
            pair_shape<typename T::first_type, typename T::second_type>::link(entry, l, "key",
                                                                              "value");
            // A map with any other key, or with repeated keys, is saved as a list of its entries.
            const svs_kind key = entry.fields[0].type->kind;
            const bool keyed =
                (key >= SVS_I8 && key <= SVS_U64) || key == SVS_STRING || key == SVS_ENUM;
            if (keyed && requires(C c, C::key_type k) { c.at(k); }) {
                n.type.kind = SVS_MAP;
                n.type.key = "key";
            }
        } else {
            n.type.element = l.type<T>();
        }
    }

    static void blank(C &c) { c.clear(); }
    static size_t count(const C &c) { return c.size(); }

    static const auto &key_of(const void *element) {
        const auto &value = *static_cast<const C::value_type *>(element);
        if constexpr (is_map) {
            return value.first;
        } else {
            return value;
        }
    }

    static const void *read(const C &c) {
        static constexpr bool truth[] = {false, true}; // vector<bool> has no elements to point to.
        const void **addresses = new const void *[c.size()];
        const void **next = addresses;
        for (const auto &element : c) {
            if constexpr (std::is_same_v<T, bool>) {
                *next++ = &truth[element];
            } else {
                *next++ = &element;
            }
        }
        if constexpr (requires(C::hasher, C::key_type key) { key < key; }) {
            std::sort(addresses, next, [](auto a, auto b) { return key_of(a) < key_of(b); });
        }
        return static_cast<const void *>(addresses);
    }

    static void end_read(void *addresses) noexcept {
        delete[] static_cast<const void **>(addresses);
    }

    static T *write(C &c, size_t count) {
        c.clear();
        return count ? blank_all(new T[count](), count) : nullptr;
    }

    static bool end_write(void *container, void *elements, size_t count) noexcept {
        const std::unique_ptr<T[]> lent(static_cast<T *>(elements));
        C &c = shape::of(container);
        return or_failure([&] {
            if constexpr (requires { c.reserve(count); }) c.reserve(count);
            for (size_t i = 0; i < count; i++) c.insert(c.end(), std::move(lent[i]));
            return c.size() == count; // A set would drop a repeated element in silence.
        });
    }
};

// ---- Optionals and variants ---------------------------------------------------------------------

template <class C, class T> struct optional_shape : foreign_shape<C, optional_shape<C, T>> {
    static void link(node &n, linker &l) {
        optional_shape::start(n, SVS_OPTIONAL);
        n.type.element = l.type<T>();
    }
    static size_t count(const C &c) { return c ? 1 : 0; }
    static const T *read(const C &c) { return c ? &*c : nullptr; }
    static T *write(C &c, size_t count) {
        c.reset();
        if (count == 0) return nullptr;
        if constexpr (requires { c.emplace(); }) {
            return blank_all(&c.emplace(), 1);
        } else {
            c = std::make_unique<T>();
            return blank_all(c.get(), 1);
        }
    }
};

template <class T> struct shape<std::optional<T>> : optional_shape<std::optional<T>, T> {};

template <class T> struct shape<std::unique_ptr<T>> : optional_shape<std::unique_ptr<T>, T> {
    static_assert(!std::is_polymorphic_v<T> || std::is_final_v<T>,
                  "a subclass would be saved as its base; use a std::variant of the subclasses");
};

template <class... T>
struct shape<std::variant<T...>> : foreign_shape<std::variant<T...>, shape<std::variant<T...>>> {
    using C = std::variant<T...>;

    static void link(node &n, linker &l) {
        shape::start(n, SVS_UNION);
        (add_case<T>(n, l), ...);
    }

    /// A case is saved by the name of its class, or else of its kind.
    template <class Case> static void add_case(node &n, linker &l) {
        svs_field field = make_field("none", static_cast<int64_t>(n.fields.size()));
        if constexpr (!std::is_same_v<Case, std::monostate>) {
            const node &held = l.link<Case>();
            field.type = &held.type;
            field.name = held.type.name ? held.type.name : svs_kind_name(held.type.kind);
            field.was = held.was;
        }
        n.add(field);
    }

    static size_t count(const C &c) { return c.index(); }

    static const void *read(const C &c) {
        return std::visit([](const auto &held) -> const void * { return &held; }, c);
    }

    static void *write(C &c, size_t index) {
        static constexpr void *(*makers[])(C &) = {
            [](C &variant) -> void * { return blank_all(&variant.template emplace<T>(), 1); }...};
        return makers[index](c);
    }
};

} // namespace svs::detail

#endif
