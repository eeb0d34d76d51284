// The rules by which stored data meets today's type. Conversion, decoding and svs_type_compare all
// ask here, so that they cannot disagree.
#pragma once

#include <savestone/schema.h>

/// How values of a stored type become values of today's, looking at the outermost level only.
typedef enum match_rule : uint8_t {
    MATCH_NEVER,     ///< No value can; svs__refuse_match says so.
    MATCH_NUMBER,    ///< Bools, integers and floats among themselves; each value must fit exactly.
    MATCH_TEXT,      ///< Strings and bytes; each must fit. Null becomes empty where it must.
    MATCH_MEMBERS,   ///< Enum to enum, flags to flags, or enum to flags, member by member.
    MATCH_FIELDS,    ///< Struct to struct, field by field.
    MATCH_CASES,     ///< Union to union, case by case.
    MATCH_ELEMENTS,  ///< Arrays, lists and maps among themselves, or optional to optional.
    MATCH_WRAP,      ///< Today's is optional and the stored one is not; a null string becomes none.
    MATCH_UNWRAP,    ///< The reverse. None fits only a string, bytes, a list or a map, as empty.
    MATCH_BYTE_LIST, ///< Bytes to or from an array or list of u8.
    MATCH_BY_NAME,   ///< An enum to a string, or a string to an enum, by the member's name.
    MATCH_ANY,       ///< One or both are `any`, so each value decides.
} match_rule;

/// Under MATCH_ELEMENTS a longer array takes defaults at its end; elements that do not fit are an
/// error.
match_rule svs__match(const svs_type *stored, const svs_type *today);

/// Fails with SVS_MISMATCH, naming both types.
svs_status svs__refuse_match(const svs_type *stored, const svs_type *today, svs_error *error);

/// Whether every value of one bool, integer or float kind fits the other.
bool svs__number_widens(svs_kind stored, svs_kind today);

/// Today's field, case or member that has this name or declares it in `was`; or null.
const svs_field *svs__match_name(const svs_type *today, const char *name, size_t size);

/// Whether a list like `was` or `removed` (which may be null) has this name.
bool svs__names_include(const char *names, const char *name, size_t size);

/// Sets `targets[i]` to today's field for the stored struct's field `i`, or to null if it is
/// declared removed or, with `subset`, unknown. Any other unknown field, and two stored fields for
/// one of today's, fail with SVS_MISMATCH. Linear in the number of fields, as is the next.
[[nodiscard]] svs_status svs__match_fields(const svs_type *stored, const svs_type *today,
                                           bool subset, const svs_allocator *allocator,
                                           const svs_field **targets, svs_error *error);

/// The same for members and cases. One that is gone gets null, and is an error only in a value that
/// holds it: see svs__refuse_member. Fails only for lack of memory.
[[nodiscard]] svs_status svs__match_members(const svs_type *stored, const svs_type *today,
                                            const svs_allocator *allocator,
                                            const svs_field **targets, svs_error *error);

/// These fail with SVS_MISMATCH, saying what to declare.
svs_status svs__refuse_field(const svs_type *today, const char *name, svs_error *error);
svs_status svs__refuse_member(const svs_type *today, const char *name, svs_error *error);
