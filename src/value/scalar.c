#include "value/scalar.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/match.h"
#include "value/access.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static size_t scalar_size(svs_kind kind) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return sizes[kind];
}

static uint64_t largest_of(svs_kind kind) {
    if (kind == SVS_BOOL) return 1;
    return UINT64_MAX >> (64 - (8 * scalar_size(kind)) + svs__is_signed(kind));
}

static svs_status refuse_number(const char *text, size_t size, svs_kind kind, svs_error *error) {
    const int shown = (int)svs__min(size, 60);
    const char *more = size > 60 ? "..." : "";
    if (kind == SVS_BOOL) {
        return svs_fail(error, SVS_MISMATCH, "%.*s%s does not fit bool, which is 0 or 1", shown,
                        text, more);
    }
    if (svs__is_float(kind)) {
        return svs_fail(error, SVS_MISMATCH, "%.*s%s does not fit %s", shown, text, more,
                        svs_kind_name(kind));
    }
    return svs_fail(error, SVS_MISMATCH,
                    "%.*s%s does not fit %s, which holds whole numbers from %" PRId64
                    " to %" PRIu64,
                    shown, text, more, svs_kind_name(kind),
                    svs__is_signed(kind) ? -(int64_t)largest_of(kind) - 1 : 0, largest_of(kind));
}

[[gnu::noinline]] static svs_status refuse_scalar(svs_kind from_kind, const void *from,
                                                  svs_kind kind, svs_error *error) {
    char text[NUMBER_TEXT_ROOM];
    const svs_status status =
        refuse_number(text, svs__print_scalar(from_kind, from, text), kind, error);
    return svs__is_float(kind) ? svs__add_cause(status, error, " exactly") : status;
}

static bool put_exact_float(double number, svs_kind kind, void *to) {
    if (kind == SVS_F64) {
        memcpy(to, &number, sizeof number);
        return true;
    }
    if (isfinite(number) && (fabs(number) > FLT_MAX || (double)(float)number != number)) {
        return false;
    }
    const float narrow = (float)number;
    memcpy(to, &narrow, sizeof narrow);
    return true;
}

static bool put_whole(bool negative, uint64_t magnitude, svs_kind kind, void *to) {
    if (svs__is_float(kind)) {
        const double number = (double)magnitude;
        return number < 0x1p64 && (uint64_t)number == magnitude &&
               put_exact_float(negative ? -number : number, kind, to);
    }
    const uint64_t most = !negative              ? largest_of(kind)
                          : svs__is_signed(kind) ? largest_of(kind) + 1
                                                 : 0;
    if (magnitude > most) return false;
    svs__store_bits(to, scalar_size(kind), negative ? 0 - magnitude : magnitude);
    return true;
}

svs_status svs__store_i64(int64_t number, svs_kind kind, void *to, svs_error *error) {
    const uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    if (put_whole(number < 0, magnitude, kind, to)) return SVS_OK;
    return refuse_scalar(SVS_I64, &number, kind, error);
}

svs_status svs__store_u64(uint64_t number, svs_kind kind, void *to, svs_error *error) {
    return put_whole(false, number, kind, to) ? SVS_OK
                                              : refuse_scalar(SVS_U64, &number, kind, error);
}

svs_status svs__store_f64(double number, svs_kind kind, void *to, svs_error *error) {
    const double magnitude = fabs(number);
    const bool fits = svs__is_float(kind)
                          ? put_exact_float(number, kind, to)
                          : magnitude < 0x1p64 && (double)(uint64_t)magnitude == magnitude &&
                                put_whole(number < 0, (uint64_t)magnitude, kind, to);
    return fits ? SVS_OK : refuse_scalar(SVS_F64, &number, kind, error);
}

static int64_t load_signed(svs_kind kind, const void *from) {
    const size_t spare = 64 - (8 * scalar_size(kind));
    return (int64_t)(svs__load_bits(from, scalar_size(kind)) << spare) >> spare;
}

static float load_f32(const void *from) {
    float number;
    memcpy(&number, from, sizeof number);
    return number;
}

static double load_f64(const void *from) {
    double number;
    memcpy(&number, from, sizeof number);
    return number;
}

svs_status svs__convert_scalar(svs_kind from_kind, const void *from, svs_kind kind, void *to,
                               svs_error *error) {
    const uint64_t bits = svs__load_bits(from, scalar_size(from_kind));
    if (from_kind == SVS_BOOL) return svs__store_u64(bits != 0, kind, to, error);
    if (from_kind == kind) {
        svs__store_bits(to, scalar_size(kind), bits);
        return SVS_OK;
    }
    if (from_kind == SVS_F64) return svs__store_f64(load_f64(from), kind, to, error);
    if (from_kind == SVS_F32) {
        if (svs__store_f64(load_f32(from), kind, to, nullptr) == SVS_OK) return SVS_OK;
        return refuse_scalar(from_kind, from, kind, error);
    }
    return svs__is_signed(from_kind) ? svs__store_i64(load_signed(from_kind, from), kind, to, error)
                                     : svs__store_u64(bits, kind, to, error);
}

svs_status svs__store_decimal(const decimal_number *number, svs_kind kind, void *to,
                              svs_error *error) {
    if (kind == SVS_F32) {
        float nearest;
        if (svs__decimal_to_f32(number, &nearest)) {
            memcpy(to, &nearest, sizeof nearest);
            return SVS_OK;
        }
    } else if (kind == SVS_F64) {
        double nearest;
        if (svs__decimal_to_f64(number, &nearest)) {
            memcpy(to, &nearest, sizeof nearest);
            return SVS_OK;
        }
    } else {
        uint64_t magnitude = number->digits;
        const bool whole = (number->exponent == 0 && !number->truncated) ||
                           svs__decimal_to_magnitude(number, &magnitude);
        if (whole && put_whole(number->negative, magnitude, kind, to)) return SVS_OK;
    }
    return refuse_number(number->text, number->size, kind, error);
}

size_t svs__print_scalar(svs_kind kind, const void *from, char text[static NUMBER_TEXT_ROOM]) {
    if (kind == SVS_F32) return svs__print_f32(load_f32(from), text);
    if (kind == SVS_F64) return svs__print_f64(load_f64(from), text);
    if (svs__is_signed(kind)) return svs__print_i64(load_signed(kind, from), text);
    const uint64_t bits = svs__load_bits(from, scalar_size(kind));
    if (kind != SVS_BOOL) return svs__print_u64(bits, text);
    memcpy(text, bits ? "true\0" : "false", sizeof "false");
    return bits ? 4 : 5;
}

// ---- Enums and flags ----------------------------------------------------------------------------

// Bits beyond the type's own are only the extension of a sign.
static uint64_t own_bits(const svs_type *type, int64_t tag) {
    return (uint64_t)tag & (UINT64_MAX >> (64 - (8 * type->size)));
}

const svs_field *svs__next_flag(const svs_type *type, int64_t flags, flag_cursor *cursor) {
    const uint64_t wanted = own_bits(type, flags);
    while (cursor->named != wanted && cursor->next < 2 * type->field_count) {
        const bool first_pass = cursor->next < type->field_count;
        const svs_field *member = &type->fields[cursor->next++ % type->field_count];
        const uint64_t bits = own_bits(type, member->tag);
        if ((first_pass && (bits & (bits - 1))) || (bits & ~wanted) || !(bits & ~cursor->named)) {
            continue;
        }
        cursor->named |= bits;
        return member;
    }
    return nullptr;
}

[[gnu::noinline]] static svs_status refuse_tag(const svs_type *type, uint64_t number,
                                               svs_error *error) {
    char label[64];
    if (type->kind == SVS_ENUM) {
        return svs_fail(error, SVS_MISMATCH, "%" PRId64 " is no member of %s", (int64_t)number,
                        svs__type_label(type, label));
    }
    return svs_fail(error, SVS_MISMATCH, "the bits 0x%" PRIX64 " are no members of %s", number,
                    svs__type_label(type, label));
}

svs_status svs__check_tag(const svs_type *type, int64_t tag, svs_error *error) {
    if (type->kind == SVS_ENUM) {
        return svs__field_tagged(type, tag) ? SVS_OK : refuse_tag(type, (uint64_t)tag, error);
    }
    const uint64_t wanted = own_bits(type, tag);
    const size_t spare = 64 - (8 * type->size);
    if (wanted != (uint64_t)tag && (int64_t)(wanted << spare) >> spare != tag) {
        return refuse_tag(type, (uint64_t)tag, error);
    }
    flag_cursor cursor = {};
    while (svs__next_flag(type, tag, &cursor)) {
    }
    return cursor.named == wanted ? SVS_OK : refuse_tag(type, wanted & ~cursor.named, error);
}

svs_status svs__store_tag(int64_t tag, const svs_type *type, void *to, svs_error *error) {
    TRY(svs__check_tag(type, tag, error));
    svs__store_bits(to, type->size, (uint64_t)tag);
    return SVS_OK;
}

// ---- From text ----------------------------------------------------------------------------------

static svs_span without_spaces(const char *text, size_t size) {
    while (size && (unsigned char)text[size - 1] <= ' ') size--;
    for (; size && (unsigned char)*text <= ' '; size--) text++;
    return (svs_span){text, size};
}

static bool parse_hexadecimal(const char *text, size_t size, uint64_t *number) {
    if (size < 3 || size > 18 || !svs__equals_any_case(text, 2, "0x")) return false;
    *number = 0;
    for (size_t i = 2; i < size; i++) {
        const int digit = svs__hex_digit(text[i]);
        if (digit < 0) return false;
        *number = (*number << 4) | (uint64_t)digit;
    }
    return true;
}

static svs_status store_scalar_text(const char *text, size_t size, svs_kind kind, void *to,
                                    svs_error *error) {
    decimal_number decimal;
    uint64_t whole;
    double special;
    if (size && svs__scan_decimal(text, size, &decimal) == size) {
        return svs__store_decimal(&decimal, kind, to, error);
    }
    if (parse_hexadecimal(text, size, &whole)) return svs__store_u64(whole, kind, to, error);
    if (svs__is_float(kind) && svs__parse_f64(text, size, &special)) {
        return svs__store_f64(special, kind, to, error);
    }
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (size_t i = 0; kind == SVS_BOOL && i < COUNT_OF(words); i++) {
        if (svs__equals_any_case(text, size, words[i]))
            return svs__store_u64(i % 2, kind, to, error);
    }
    return svs_fail(error, SVS_MISMATCH, "\"%.*s\" is not %s", (int)svs__min(size, 60), text,
                    kind == SVS_BOOL      ? "true or false"
                    : svs__is_float(kind) ? "a number"
                                          : "an integer");
}

[[gnu::noinline]] static svs_status refuse_member_text(const svs_type *type, svs_span text,
                                                       svs_error *error) {
    char label[64];
    svs_fail(error, SVS_MISMATCH, "\"%.*s\" is no member of %s", (int)svs__min(text.size, 60),
             (const char *)text.data, svs__type_label(type, label));
    for (size_t i = 0; i < svs__min(type->field_count, 8); i++) {
        svs__add_cause(SVS_MISMATCH, error, "%s%s", i ? ", " : ", which has ",
                       type->fields[i].name);
    }
    return svs__add_cause(SVS_MISMATCH, error, "%s", type->field_count > 8 ? " and more" : "");
}

static svs_status parse_member(svs_span text, const svs_type *type, int64_t *tag,
                               svs_error *error) {
    uint64_t bits;
    const svs_field *member = svs__match_name(type, text.data, text.size);
    if (!member) {
        if (svs__parse_i64(text.data, text.size, tag)) return SVS_OK;
        if (svs__parse_u64(text.data, text.size, &bits) ||
            parse_hexadecimal(text.data, text.size, &bits)) {
            *tag = (int64_t)bits;
            return SVS_OK;
        }
        TRY(svs__match_loosely(type, text, &member, error));
    }
    if (!member) return refuse_member_text(type, text, error);
    *tag = member->tag;
    return SVS_OK;
}

static svs_status parse_flags(const char *text, size_t size, const svs_type *type, int64_t *flags,
                              svs_error *error) {
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && text[end] != '|' && text[end] != ',') end++;
        int64_t tag = 0;
        TRY(parse_member(without_spaces(text + start, end - start), type, &tag, error));
        *flags |= tag;
    }
    return SVS_OK;
}

svs_status svs__store_text(svs_span text, const svs_type *type, void *to, svs_error *error) {
    if (!text.data) text.data = "";
    const svs_field *exact =
        svs__has_members(type->kind) ? svs__field_named(type, text.data, text.size) : nullptr;
    if (exact) return svs__store_tag(exact->tag, type, to, error);
    text = without_spaces(text.data, text.size);
    if (svs__is_scalar(type->kind)) {
        return store_scalar_text(text.data, text.size, type->kind, to, error);
    }
    int64_t tag = 0;
    TRY(type->kind == SVS_ENUM ? parse_member(text, type, &tag, error)
                               : parse_flags(text.data, text.size, type, &tag, error));
    return svs__store_tag(tag, type, to, error);
}
