// How the macros of <savestone/describe.h> expand in C++: into a function that shows each field to
// a visitor. A member's type is deduced, so the type names that C needs are ignored.
#ifndef SAVESTONE_CPP_DESCRIBE_HPP
#define SAVESTONE_CPP_DESCRIBE_HPP

#include <savestone/cpp/classes.hpp>
#include <savestone/describe.h>
#include <savestone/detail/each.h>

// clang-format off

/// SVS_STRUCT for the inside of a class, where it reaches private members. In C++ both take a bare
/// name for a field that has no options: `SVS_CLASS(Player, name, SVS_FIELD(gold, .was = "coins"));`
#define SVS_CLASS(T, ...) SVS__DESCRIBE(friend, T, #T, SVS_STRUCT, SVS__EACH(SVS__ADD_FIELD, T, __VA_ARGS__))

/// Among a class's fields: its earlier names. They matter only where it is a case of a variant.
#define SVS_WAS(names) (SVS__WAS, names)

#define SVS__DESCRIBE(specifier, T, label, kind, ...) \
    specifier void svs_describe(svs::detail::tag<T>, auto &svs_visit) { \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") \
        _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
        svs_visit.name(label, kind); \
        __VA_ARGS__ \
        _Pragma("GCC diagnostic pop") \
    } \
    static_assert(true)

#define SVS__STRUCT(T, type, label, ...) \
    SVS__DESCRIBE(inline, T, label, SVS_STRUCT, SVS__EACH(SVS__ADD_FIELD, T, __VA_ARGS__))
#define SVS__ENUM(T, type, label, kind, ...) \
    static_assert(std::is_enum_v<T>, "in C++, " label " must be an enum"); \
    SVS__DESCRIBE(inline, T, label, kind, SVS__EACH(SVS__ADD_MEMBER, T, __VA_ARGS__))
#define SVS__TYPEDEF(T, type) static_assert(true)
#define SVS__DECLARE(type) static_assert(true)
#define SVS__TYPE(T, type) (svs::type_of<T>())
#define SVS__AS(T, type, pointer) (svs::as<const T>(*static_cast<const T *>(pointer)))

#define SVS__ADD_MEMBER(T, item) SVS__SECOND(SVS__PACKED_MEMBER item, SVS__BARE_MEMBER)(T, item)
#define SVS__PACKED_MEMBER(...) , SVS__FULL_MEMBER
#define SVS__BARE_MEMBER(T, constant) SVS__MEMBER(T, #constant, T::constant, )
#define SVS__FULL_MEMBER(T, item) SVS__MEMBER(T, SVS__UNPACK item)
#define SVS__MEMBER(...) SVS__MEMBER_(__VA_ARGS__)
#define SVS__MEMBER_(T, label, constant, ...) \
    { using enum T; svs_visit.empty(SVS__HEAD((label, constant), __VA_ARGS__)); }

#define SVS__ADD_FIELD(T, item) SVS__SECOND(SVS__PACKED_FIELD item, SVS__BARE_FIELD)(T, item)
#define SVS__PACKED_FIELD(...) , SVS__FULL_FIELD
#define SVS__BARE_FIELD(T, member) SVS__FIELD(T, (#member, 0), #member, member, )
#define SVS__FULL_FIELD(T, item) SVS__FULL_FIELD_(T, SVS__UNPACK item)
#define SVS__FULL_FIELD_(...) SVS__FULL_FIELD__(__VA_ARGS__)
#define SVS__FULL_FIELD__(T, macro, label, ...) macro(T, (label, 0), label, __VA_ARGS__)
#define SVS__ADD_INNER(T, item) SVS__ADD_INNER_(T, SVS__UNPACK item)
#define SVS__ADD_INNER_(...) SVS__ADD_INNER__(__VA_ARGS__)
#define SVS__ADD_INNER__(T, macro, label, ...) macro(T, (label, 0), label, __VA_ARGS__)

// `head` is a name and a tag.
#define SVS__HEAD(head, ...) svs::detail::make_field(SVS__NAME_AND_TAG head, {__VA_ARGS__})
#define SVS__NAME_AND_TAG(name, tag) name, static_cast<int64_t>(tag)
#define SVS__AT(T, name) svs::detail::member<decltype(std::declval<T &>().name)>{offsetof(T, name)}
#define SVS__INNER(T, items) [](auto &svs_visit) { SVS__EACH_INNER(SVS__ADD_INNER, T, SVS__UNPACK items) }

#define SVS__WAS(T, head, names, ...) svs_visit.was(names);
#define SVS__REMOVED(T, head, label, ...) svs_visit.removed(label);
#define SVS__FIELD(T, head, label, member, ...) \
    svs_visit.field(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member));
#define SVS__FIELD_OF(T, head, label, member, E, type, ...) SVS__FIELD(T, head, label, member, __VA_ARGS__)
#define SVS__LIST(T, head, label, member, count, E, type, more, ...) \
    svs_visit.list(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member), SVS__AT(T, count));
#define SVS__VECTOR(T, head, label, member, count, capacity, E, type, ...) \
    svs_visit.vector(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member), SVS__AT(T, count), SVS__AT(T, capacity));
#define SVS__MAP(T, head, label, member, count, E, type, key, ...) \
    svs_visit.list(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member), SVS__AT(T, count), #key);
#define SVS__BYTES(T, head, label, member, count, ...) \
    svs_visit.bytes(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member), SVS__AT(T, count));
#define SVS__OPTIONAL(T, head, label, member, E, type, ...) \
    svs_visit.optional(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member));
#define SVS__OPTIONAL_IF(T, head, label, member, flag, E, type, ...) \
    svs_visit.optional_if(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member), SVS__AT(T, flag));
#define SVS__PARALLEL(T, head, label, count, columns, ...) \
    svs_visit.parallel(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, count), SVS__INNER(T, columns));
#define SVS__COLUMN(T, head, label, member, E, type, ...) \
    svs_visit.column(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, member));
#define SVS__UNION(T, head, label, tag, items, ...) \
    svs_visit.cases(SVS__HEAD(head, __VA_ARGS__), SVS__AT(T, tag), SVS__INNER(T, items));
#define SVS__EMPTY_CASE(T, head, label, constant, ...) \
    svs_visit.empty(SVS__HEAD((label, constant), __VA_ARGS__));
#define SVS__CASE(T, head, label, constant, field) SVS__CASE_(T, (label, constant), SVS__UNPACK field)
#define SVS__CASE_(...) SVS__CASE__(__VA_ARGS__)
#define SVS__CASE__(T, head, macro, ...) macro(T, head, __VA_ARGS__)

// clang-format on

#endif
