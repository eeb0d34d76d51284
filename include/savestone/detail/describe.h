// How the macros of <savestone/describe.h> expand. Nothing here is for games to use.
//
// A description is constant data: compound literals at file scope are static, so one type can point
// straight at another. A field macro only packs its arguments behind the name of the macro that
// does the work, which SVS_STRUCT calls once it can add the struct's type.
#ifndef SAVESTONE_DETAIL_DESCRIBE_H
#define SAVESTONE_DETAIL_DESCRIBE_H

#include <savestone/detail/each.h>
#include <savestone/schema.h>

// clang-format off

// ---- Types that need no description -------------------------------------------------------------

#define SVS__DEFINE(type) [[maybe_unused]] static const svs_type type
#define SVS__NUMBER(T, its_kind) SVS__DEFINE(svs_type_##T) = {.kind = its_kind, .size = sizeof(T)}

SVS__NUMBER(bool, SVS_BOOL);
SVS__NUMBER(int8_t, SVS_I8);
SVS__NUMBER(int16_t, SVS_I16);
SVS__NUMBER(int32_t, SVS_I32);
SVS__NUMBER(int64_t, SVS_I64);
SVS__NUMBER(uint8_t, SVS_U8);
SVS__NUMBER(uint16_t, SVS_U16);
SVS__NUMBER(uint32_t, SVS_U32);
SVS__NUMBER(uint64_t, SVS_U64);
SVS__NUMBER(float, SVS_F32);
SVS__NUMBER(double, SVS_F64);
SVS__NUMBER(char, SVS_I8); // On every platform, so that its bits mean the same everywhere.
SVS__NUMBER(short, SVS_I16);
SVS__NUMBER(int, SVS_I32);
SVS__NUMBER(unsigned, SVS_U32);
SVS__NUMBER(long, sizeof(long) == 8 ? SVS_I64 : SVS_I32);
SVS__NUMBER(size_t, sizeof(size_t) == 8 ? SVS_U64 : SVS_U32);
SVS__DEFINE(svs_type_svs_any) = {.kind = SVS_ANY, .size = sizeof(svs_any)};
SVS__DEFINE(svs_type_svs_string) =
    {.kind = SVS_STRING, .layout = SVS_POINTER, .nullable = true, .size = sizeof(char *)};
SVS__DEFINE(svs_type_svs_text) =
    {.kind = SVS_STRING, .layout = SVS_POINTER, .size = sizeof(svs_text),
     .count_offset = offsetof(svs_text, size), .count_size = sizeof(size_t)};

// ---- Looking at a member ------------------------------------------------------------------------

// Zero, or a compile error with `why`.
#define SVS__REQUIRE(condition, why) (0 * sizeof(struct { static_assert(condition, why); int ok; }))

#define SVS__OF(T, member) (((T *)0)->member)
#define SVS__IS(x, T) _Generic(&(x), T *: 1, default: 0)
#define SVS__IS_ARRAY(x) _Generic(&(x), typeof((void)0, (x)) *: 0, default: 1)
// The first element of an array; anything else stays itself.
#define SVS__FIRST(x) (*_Generic(&(x), typeof((void)0, (x)) *: &(x), default: (x)))
#define SVS__LENGTH(x) (SVS__IS_ARRAY(x) * (sizeof(x) / (0 + sizeof(SVS__FIRST(x)))))
#define SVS__ARRAY(x, ...) \
    &(const svs_type){.kind = SVS_ARRAY, .size = sizeof(x), .limit = SVS__LENGTH(x), \
                      .element = __VA_ARGS__}

// _Generic takes an enum for its integer type, but never for another enum. So these match a plain
// integer and not a game's enum, which would otherwise be saved by number.
enum svs__char : char { SVS__CHAR };
enum svs__schar : signed char { SVS__SCHAR };
enum svs__uchar : unsigned char { SVS__UCHAR };
enum svs__short : short { SVS__SHORT };
enum svs__ushort : unsigned short { SVS__USHORT };
enum svs__int : int { SVS__INT };
enum svs__uint : unsigned { SVS__UINT };
enum svs__long : long { SVS__LONG };
enum svs__ulong : unsigned long { SVS__ULONG };
enum svs__llong : long long { SVS__LLONG };
enum svs__ullong : unsigned long long { SVS__ULLONG };

#define SVS__ULONG_TYPE (sizeof(long) == 8 ? &svs_type_uint64_t : &svs_type_uint32_t)

#define SVS__LEAF_OR(x, ...) _Generic(&(x), \
    bool *: &svs_type_bool, float *: &svs_type_float, double *: &svs_type_double, \
    enum svs__char *: &svs_type_int8_t, \
    enum svs__schar *: &svs_type_int8_t, enum svs__uchar *: &svs_type_uint8_t, \
    enum svs__short *: &svs_type_int16_t, enum svs__ushort *: &svs_type_uint16_t, \
    enum svs__int *: &svs_type_int32_t, enum svs__uint *: &svs_type_uint32_t, \
    enum svs__long *: &svs_type_long, enum svs__ulong *: SVS__ULONG_TYPE, \
    enum svs__llong *: &svs_type_int64_t, enum svs__ullong *: &svs_type_uint64_t, \
    char **: &svs_type_svs_string, const char **: &svs_type_svs_string, \
    svs_text *: &svs_type_svs_text, svs_any *: &svs_type_svs_any, \
    char (*)[]: &(const svs_type){.kind = SVS_STRING, .size = sizeof(x), .limit = sizeof(x) - 1}, \
    default: __VA_ARGS__)

#define SVS__PLAIN_TYPE(x) \
    SVS__LEAF_OR(x, SVS__ARRAY(x, SVS__LEAF_OR(SVS__FIRST(x), SVS__ARRAY(SVS__FIRST(x), \
    SVS__LEAF_OR(SVS__FIRST(SVS__FIRST(x)), nullptr)))))
#define SVS__IS_PLAIN(x) \
    _Generic(SVS__LEAF_OR(SVS__FIRST(SVS__FIRST(x)), 0), int: 0, default: 1)

// An integer of any type, enums included; otherwise the int 0.
#define SVS__INTEGER_TYPE(x) _Generic((x), \
    char: &svs_type_int8_t, signed char: &svs_type_int8_t, unsigned char: &svs_type_uint8_t, \
    short: &svs_type_int16_t, unsigned short: &svs_type_uint16_t, \
    int: &svs_type_int32_t, unsigned: &svs_type_uint32_t, \
    long: &svs_type_long, unsigned long: SVS__ULONG_TYPE, \
    long long: &svs_type_int64_t, unsigned long long: &svs_type_uint64_t, default: 0)
#define SVS__IS_INTEGER(x) _Generic(SVS__INTEGER_TYPE(x), int: 0, default: 1)

// ---- Types --------------------------------------------------------------------------------------

#define SVS__DECLARE(type) SVS__DEFINE(type)
#define SVS__TYPE(T, type) (&type)
#define SVS__AS(T, its_type, pointer) \
    ((svs_value){.type = its_type, .data = (void *)_Generic(pointer, T *: pointer, const T *: pointer)})

#define SVS__STRUCT(T, type, its_name, ...) \
    SVS__DEFINE(type); \
    static const svs_field type##_fields[] = {SVS__EACH(SVS__ADD_FIELD, T, __VA_ARGS__) {}}; \
    SVS__DEFINE(type) = { \
        .kind = SVS_STRUCT, .name = its_name, .size = sizeof(T), .cache = &(svs_type_cache){}, \
        .fields = type##_fields, .field_count = (sizeof type##_fields / sizeof(svs_field)) - 1, \
        .removed = SVS__OR_NULL("" SVS__EACH(SVS__ADD_REMOVED, T, __VA_ARGS__))}
#define SVS__OR_NULL(text) (sizeof(text) > 1 ? text : nullptr)

#define SVS__ENUM(T, type, its_name, its_kind, ...) \
    static_assert(SVS__IS_INTEGER((T){}), its_name " is not an enum or an integer"); \
    static const svs_field type##_fields[] = {SVS__EACH(SVS__ADD_MEMBER, T, __VA_ARGS__)}; \
    SVS__DEFINE(type) = { \
        .kind = its_kind, .name = its_name, .size = sizeof(T), .cache = &(svs_type_cache){}, \
        .fields = type##_fields, .field_count = sizeof type##_fields / sizeof(svs_field), \
        .element = SVS__INTEGER_TYPE((T)0)}

#define SVS__TYPEDEF(T, type) \
    static_assert(SVS__IS_PLAIN(*(T *)0), "SVS_TYPEDEF takes only what SVS_FIELD takes"); \
    SVS__DEFINE(type) = SVS__PLAIN_BODY(*(T *)0)

// The outermost level of SVS__PLAIN_TYPE, as an initializer rather than a pointer.
#define SVS__PLAIN_BODY(x) { \
    .kind = SVS__PLAIN_KIND(x), .size = sizeof(x), \
    .layout = SVS__IS_C_STRING(x) || SVS__IS(x, svs_text) ? SVS_POINTER : SVS_INLINE, \
    .nullable = SVS__IS_C_STRING(x), \
    .count_offset = SVS__IS(x, svs_text) * offsetof(svs_text, size), \
    .count_size = SVS__IS(x, svs_text) * sizeof(size_t), \
    .limit = SVS__LENGTH(x) - SVS__IS(x, typeof(char[])), \
    .element = SVS__PLAIN_KIND(x) == SVS_ARRAY ? SVS__PLAIN_TYPE(SVS__FIRST(x)) : nullptr}
#define SVS__IS_C_STRING(x) (SVS__IS(x, char *) || SVS__IS(x, const char *))
#define SVS__PLAIN_KIND(x) _Generic(&(x), \
    bool *: SVS_BOOL, float *: SVS_F32, double *: SVS_F64, \
    char *: SVS_I8, signed char *: SVS_I8, unsigned char *: SVS_U8, \
    short *: SVS_I16, unsigned short *: SVS_U16, int *: SVS_I32, unsigned *: SVS_U32, \
    long *: sizeof(long) == 8 ? SVS_I64 : SVS_I32, long long *: SVS_I64, \
    unsigned long *: sizeof(long) == 8 ? SVS_U64 : SVS_U32, unsigned long long *: SVS_U64, \
    char **: SVS_STRING, const char **: SVS_STRING, char (*)[]: SVS_STRING, svs_text *: SVS_STRING, \
    svs_any *: SVS_ANY, default: SVS_ARRAY)

// ---- Members of enums ---------------------------------------------------------------------------

#define SVS__ADD_MEMBER(T, item) SVS__SECOND(SVS__PACKED item, SVS__BARE_MEMBER)(T, item)
#define SVS__PACKED(...) , SVS__PACKED_MEMBER
#define SVS__PACKED_MEMBER(T, item) SVS__MEMBER(T, SVS__UNPACK item)
// A constant that is a macro has become its number by now, and would be saved under that as its
// name. Used as a member's name, it does not compile.
#define SVS__BARE_MEMBER(T, constant) \
    SVS__MEMBER(T, #constant, constant, .offset = 0 * sizeof(struct { int constant; }))
#define SVS__MEMBER(...) SVS__MEMBER_(__VA_ARGS__)
#define SVS__MEMBER_(T, its_name, constant, ...) \
    {.name = its_name, .tag = (int64_t)(T)(constant) + (int64_t)SVS__REQUIRE( \
         sizeof(T) >= sizeof(constant) || (int64_t)(T)(constant) == (int64_t)(constant), \
         its_name " does not fit in " #T), __VA_ARGS__},

// ---- Fields -------------------------------------------------------------------------------------
// Each takes the struct, `head` (the designators that name the field) and what its public macro packed.

#define SVS__ADD_FIELD(T, item) SVS__ADD_FIELD_(T, SVS__UNPACK item)
#define SVS__ADD_FIELD_(...) SVS__ADD_FIELD__(__VA_ARGS__)
#define SVS__ADD_FIELD__(T, macro, label, ...) macro(T, (.name = label), label, __VA_ARGS__)

#define SVS__ADD_INNER(T, item) SVS__ADD_INNER_(T, SVS__UNPACK item)
#define SVS__ADD_INNER_(...) SVS__ADD_INNER__(__VA_ARGS__)
#define SVS__ADD_INNER__(T, macro, label, ...) macro(T, (.name = label), label, __VA_ARGS__)
#define SVS__ADD_ONE(T, item) +1

#define SVS__REMOVED(...)
#define SVS__REMOVED_NAME(label) , label ","
#define SVS__ADD_REMOVED(T, item) SVS__ADD_REMOVED_ item
#define SVS__ADD_REMOVED_(macro, label, ...) SVS__SECOND(macro##_NAME(label))

#define SVS__FIELD(T, head, label, member, ...) \
    {SVS__UNPACK head, .type = SVS__PLAIN_TYPE(SVS__OF(T, member)), \
     .offset = offsetof(T, member) + SVS__REQUIRE(SVS__IS_PLAIN(SVS__OF(T, member)), \
         label ": an enum or a struct needs SVS_FIELD_OF, and a pointer SVS_LIST or SVS_OPTIONAL"), \
     __VA_ARGS__},

#define SVS__FIELD_OF(T, head, label, member, E, its_type, ...) \
    {SVS__UNPACK head, .type = SVS__TYPE_OR_ARRAY(SVS__OF(T, member), E, its_type), \
     .offset = offsetof(T, member) + SVS__REQUIRE(SVS__IS(SVS__OF(T, member), E) || \
         SVS__IS(SVS__FIRST(SVS__OF(T, member)), E) || \
         SVS__IS(SVS__FIRST(SVS__FIRST(SVS__OF(T, member))), E), label " is not of type " #E), \
     __VA_ARGS__},
#define SVS__TYPE_OR_ARRAY(x, E, its_type) _Generic(&(x), E *: its_type, default: SVS__ARRAY(x, \
    _Generic(&SVS__FIRST(x), E *: its_type, default: SVS__ARRAY(SVS__FIRST(x), its_type))))

// Designators for a type that views the whole struct `T`.
#define SVS__COUNTED(T, count) \
    .size = sizeof(T), .count_size = sizeof(SVS__OF(T, count)), \
    .count_offset = offsetof(T, count) + SVS__REQUIRE(SVS__IS_INTEGER(SVS__OF(T, count)), \
                                                      #count " is not an integer")
// The lesser of an array's length (0 for a pointer) and what a narrow count can say.
#define SVS__LIMIT(length, count) SVS__LESSER_LIMIT(length, _Generic((count), \
    char: 127U, signed char: 127U, unsigned char: 255U, short: 32767U, unsigned short: 65535U, \
    default: 0U))
#define SVS__LESSER_LIMIT(a, b) (((a) - 1ULL < (b) - 1ULL) * (a) + ((a) - 1ULL >= (b) - 1ULL) * (b))
#define SVS__STORAGE(T, member, count) \
    SVS__COUNTED(T, count), .data_offset = offsetof(T, member), \
    .layout = SVS__IS_ARRAY(SVS__OF(T, member)) ? SVS_INLINE : SVS_POINTER, \
    .limit = SVS__LIMIT(SVS__LENGTH(SVS__OF(T, member)), SVS__OF(T, count))
#define SVS__HOLDS(T, member, E) \
    SVS__REQUIRE(SVS__IS(*SVS__OF(T, member), E), #member " does not hold elements of type " #E)

#define SVS__LIST(T, head, label, member, count, E, its_type, more, ...) \
    {SVS__UNPACK head, .offset = SVS__HOLDS(T, member, E), \
     .type = &(const svs_type){SVS__UNPACK more, SVS__STORAGE(T, member, count), .element = its_type}, \
     __VA_ARGS__},

#define SVS__VECTOR(T, head, label, member, count, capacity, E, its_type, ...) \
    SVS__LIST(T, head, label, member, count, E, its_type, \
        (.kind = SVS_LIST, .capacity_size = sizeof(SVS__OF(T, capacity)), \
         .capacity_offset = offsetof(T, capacity) + SVS__REQUIRE( \
             SVS__IS_INTEGER(SVS__OF(T, capacity)) && !SVS__IS_ARRAY(SVS__OF(T, member)) && \
             sizeof(SVS__OF(T, capacity)) >= sizeof(SVS__OF(T, count)), \
             label " needs a pointer, and a capacity that is an integer as wide as its count")), \
        __VA_ARGS__)

#define SVS__MAP(T, head, label, member, count, E, its_type, key_field, ...) \
    SVS__LIST(T, head, label, member, count, E, its_type, \
        (.kind = SVS_MAP + (0 * offsetof(E, key_field)), .key = #key_field), __VA_ARGS__)

#define SVS__BYTES(T, head, label, member, count, ...) \
    {SVS__UNPACK head, .type = &(const svs_type){.kind = SVS_BYTES, SVS__STORAGE(T, member, count)}, \
     .offset = SVS__REQUIRE(_Generic(SVS__OF(T, member), void *: 1, char *: 1, signed char *: 1, \
                                     unsigned char *: 1, default: 0), label " does not hold bytes"), \
     __VA_ARGS__},

#define SVS__OPTIONAL(T, head, label, member, E, its_type, ...) \
    {SVS__UNPACK head, .offset = offsetof(T, member) + SVS__REQUIRE( \
         SVS__IS(SVS__OF(T, member), E *), label " is not a pointer to " #E), \
     .type = &(const svs_type){.kind = SVS_OPTIONAL, .layout = SVS_POINTER, .size = sizeof(E *), \
                               .element = its_type}, \
     __VA_ARGS__},

#define SVS__OPTIONAL_IF(T, head, label, member, flag, E, its_type, ...) \
    {SVS__UNPACK head, .offset = SVS__REQUIRE( \
         SVS__IS(SVS__OF(T, member), E) && SVS__IS(SVS__OF(T, flag), bool), \
         label " is not of type " #E ", or " #flag " is not a bool"), \
     .type = &(const svs_type){.kind = SVS_OPTIONAL, .size = sizeof(T), .limit = 1, \
                               .data_offset = offsetof(T, member), .element = its_type, \
                               .count_offset = offsetof(T, flag), .count_size = sizeof(bool)}, \
     __VA_ARGS__},

#define SVS__INNER_FIELDS(T, items) .cache = &(svs_type_cache){}, \
    .fields = (const svs_field[]){SVS__EACH_INNER(SVS__ADD_INNER, T, SVS__UNPACK items)}, \
    .field_count = 0 SVS__EACH_INNER(SVS__ADD_ONE, T, SVS__UNPACK items)

#define SVS__PARALLEL(T, head, label, count, columns, ...) \
    {SVS__UNPACK head, \
     .offset = SVS__REQUIRE( \
         (SIZE_MAX SVS__EACH_INNER(SVS__AND_LENGTH, T, SVS__UNPACK columns)) == \
         SVS__COLUMN_LENGTH(T, columns), \
         "the columns of " label " must all be pointers, or all be arrays of one length"), \
     .type = &(const svs_type){ \
         .kind = SVS_LIST, .layout = SVS_PARALLEL, SVS__COUNTED(T, count), \
         .limit = SVS__LIMIT(SVS__COLUMN_LENGTH(T, columns), SVS__OF(T, count)), \
         .element = &(const svs_type){.kind = SVS_STRUCT, .layout = SVS_PARALLEL, \
                                      .size = sizeof(T), SVS__INNER_FIELDS(T, columns)}}, \
     __VA_ARGS__},
#define SVS__COLUMN_LENGTH(T, columns) (0 SVS__EACH_INNER(SVS__OR_LENGTH, T, SVS__UNPACK columns))
#define SVS__OR_LENGTH(T, item) | SVS__LENGTH(SVS__OF(T, SVS__COLUMN_MEMBER item))
#define SVS__AND_LENGTH(T, item) & SVS__LENGTH(SVS__OF(T, SVS__COLUMN_MEMBER item))
#define SVS__COLUMN_MEMBER(macro, label, member, ...) member
#define SVS__COLUMN(T, head, label, member, E, its_type, ...) \
    {SVS__UNPACK head, .type = its_type, .offset = offsetof(T, member) + SVS__HOLDS(T, member, E), \
     .indirect = !SVS__IS_ARRAY(SVS__OF(T, member)), __VA_ARGS__},

#define SVS__UNION(T, head, label, tag, cases, ...) \
    {SVS__UNPACK head, \
     .type = &(const svs_type){.kind = SVS_UNION, SVS__COUNTED(T, tag), SVS__INNER_FIELDS(T, cases)}, \
     __VA_ARGS__},
#define SVS__EMPTY_CASE(T, head, label, constant, ...) {SVS__UNPACK head, .tag = constant, __VA_ARGS__},
#define SVS__CASE(T, head, label, constant, field) \
    SVS__CASE_(T, (SVS__UNPACK head, .tag = constant), SVS__UNPACK field)
#define SVS__CASE_(...) SVS__CASE__(__VA_ARGS__)
#define SVS__CASE__(T, head, macro, ...) macro(T, head, __VA_ARGS__)

// clang-format on

#endif // layer: schema
