#include "schema/match.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/names.h"
#include "schema/type.h"

#include <string.h>

static bool is_byte_list(const svs_type *type) {
    return (type->kind == SVS_ARRAY || type->kind == SVS_LIST) && type->element->kind == SVS_U8;
}

match_rule svs__match(const svs_type *stored, const svs_type *today) {
    const svs_kind from = stored->kind;
    const svs_kind to = today->kind;
    if (svs__is_scalar(from) && svs__is_scalar(to)) return MATCH_NUMBER;
    if (from == SVS_ANY || to == SVS_ANY) return MATCH_ANY;
    if ((from == SVS_OPTIONAL) != (to == SVS_OPTIONAL)) {
        return to == SVS_OPTIONAL ? MATCH_WRAP : MATCH_UNWRAP;
    }
    if (svs__is_sequence(from) && svs__is_sequence(to)) return MATCH_ELEMENTS;
    if (svs__is_text(from) && svs__is_text(to)) return MATCH_TEXT;
    if (svs__has_members(from) && (to == from || to == SVS_FLAGS)) return MATCH_MEMBERS;
    if (from == to) return from == SVS_STRUCT ? MATCH_FIELDS : MATCH_CASES;
    if ((from == SVS_BYTES && is_byte_list(today)) || (to == SVS_BYTES && is_byte_list(stored))) {
        return MATCH_BYTE_LIST;
    }
    if ((from == SVS_ENUM && to == SVS_STRING) || (from == SVS_STRING && to == SVS_ENUM)) {
        return MATCH_BY_NAME;
    }
    return MATCH_NEVER;
}

// The bits of magnitude that a kind holds exactly.
static unsigned exact_bits(svs_kind kind) {
    if (kind == SVS_BOOL) return 1;
    if (svs__is_float(kind)) return kind == SVS_F32 ? 24 : 53;
    return (8 * (unsigned)svs_basic_type(kind)->size) - svs__is_signed(kind);
}

bool svs__number_widens(svs_kind stored, svs_kind today) {
    if (svs__is_float(stored) && !svs__is_float(today)) return false;
    if (svs__is_signed(stored) && !svs__is_signed(today) && !svs__is_float(today)) return false;
    return exact_bits(stored) <= exact_bits(today);
}

bool svs__names_include(const char *names, const char *name, size_t size) {
    for (svs_span next; svs__next_name(&names, &next);) {
        if (next.size == size && memcmp(next.data, name, size) == 0) return true;
    }
    return false;
}

const svs_field *svs__match_name(const svs_type *today, const char *name, size_t size) {
    const svs_field *field = svs__field_named(today, name, size);
    for (size_t i = 0; !field && i < today->field_count; i++) {
        if (svs__names_include(today->fields[i].was, name, size)) field = &today->fields[i];
    }
    return field;
}

// ---- Whole definitions --------------------------------------------------------------------------

static bool match_in_order(const svs_type *stored, const svs_type *today,
                           const svs_field **targets) {
    if (stored->field_count > today->field_count) return false;
    for (size_t i = 0; i < stored->field_count; i++) {
        if (strcmp(stored->fields[i].name, today->fields[i].name) != 0) return false;
        targets[i] = &today->fields[i];
    }
    return true;
}

static svs_status match_through_index(const svs_type *stored, const svs_type *today,
                                      bool refuse_unknown, const svs_allocator *allocator,
                                      const svs_field **targets, svs_error *error) {
    hash_map names = {.allocator = allocator};
    svs_status status = svs__index_names(today, &names, error);
    for (size_t i = 0; i < stored->field_count && status == SVS_OK; i++) {
        const char *name = stored->fields[i].name;
        const map_entry *entry = svs__map_find(&names, name, strlen(name));
        targets[i] = entry ? entry->pointer : nullptr;
        if (!entry && refuse_unknown) status = svs__refuse_field(today, name, error);
    }
    svs__map_free(&names);
    return status;
}

static svs_status refuse_shared_targets(const svs_type *stored, const svs_type *today,
                                        const svs_allocator *allocator, const svs_field **targets,
                                        svs_error *error) {
    const char **sources = svs__allocate_zeroed(allocator, today->field_count, sizeof *sources);
    if (!sources) return svs__no_memory(error);
    svs_status status = SVS_OK;
    for (size_t i = 0; i < stored->field_count && status == SVS_OK; i++) {
        if (!targets[i]) continue;
        const char **source = &sources[targets[i] - today->fields];
        if (*source) {
            status = svs_fail(error, SVS_MISMATCH,
                              "the stored fields \"%s\" and \"%s\" would both load into \"%s\". "
                              "Declare one of them removed, or merge them in a migration step",
                              *source, stored->fields[i].name, targets[i]->name);
        }
        *source = stored->fields[i].name;
    }
    svs__release(allocator, (void *)sources);
    return status;
}

svs_status svs__match_fields(const svs_type *stored, const svs_type *today, bool subset,
                             const svs_allocator *allocator, const svs_field **targets,
                             svs_error *error) {
    if (match_in_order(stored, today, targets)) return SVS_OK;
    TRY(match_through_index(stored, today, !subset, allocator, targets, error));
    return refuse_shared_targets(stored, today, allocator, targets, error);
}

svs_status svs__match_members(const svs_type *stored, const svs_type *today,
                              const svs_allocator *allocator, const svs_field **targets,
                              svs_error *error) {
    if (match_in_order(stored, today, targets)) return SVS_OK;
    return match_through_index(stored, today, false, allocator, targets, error);
}

// ---- Refusals -----------------------------------------------------------------------------------

svs_status svs__refuse_match(const svs_type *stored, const svs_type *today, svs_error *error) {
    char from[64];
    char to[64];
    return svs_fail(error, SVS_MISMATCH,
                    "stored as %s, which does not load as %s. Convert it in a migration step",
                    svs__type_label(stored, from), svs__type_label(today, to));
}

svs_status svs__refuse_field(const svs_type *today, const char *name, svs_error *error) {
    char label[64];
    return svs_fail(error, SVS_MISMATCH,
                    "%s has no field \"%s\". If it was renamed, give the new field .was = \"%s\"; "
                    "to drop it, add SVS_REMOVED(%s)",
                    svs__type_label(today, label), name, name, name);
}

svs_status svs__refuse_member(const svs_type *today, const char *name, svs_error *error) {
    char label[64];
    return svs_fail(
        error, SVS_MISMATCH, "%s has no %s \"%s\". Give the one that replaces it .was = \"%s\"",
        svs__type_label(today, label), today->kind == SVS_UNION ? "case" : "member", name, name);
}
