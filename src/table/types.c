// Types as a types row or a rule writes them:
//
//     type   = base { "?" | "[]" } { "#" attribute }
//     base   = word | "list<" type ">" | "list," type | "enum(a|b=5)" | "flags(a|b)" |
//     "{a:int,b:int}"
#include "schema/graph.h"
#include "table/load.h"
#include "value/scalar.h"

const svs_type svs__cell_string = {
    .kind = SVS_STRING, .layout = SVS_POINTER, .size = sizeof(char *)};

enum { DEEPEST_CELL_TYPE = 8 };

static size_t alignment_of(const svs_type *type) {
    return svs__min(type->size & (0 - type->size), 8);
}

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static svs_status keep_type(table_load *load, svs_type type, const svs_type **kept) {
    svs_type *copy;
    TAKE(load, kept, copy, 1);
    *copy = type;
    TAKE(load, kept, copy->cache, 1);
    *kept = copy;
    return SVS_OK;
}

svs_status svs__wrap_type(table_load *load, svs_kind kind, const svs_type **type) {
    const svs_type *element = *type;
    if (kind == SVS_LIST) {
        return keep_type(load,
                         (svs_type){.kind = SVS_LIST,
                                    .layout = SVS_POINTER,
                                    .size = sizeof(svs_list),
                                    .count_size = sizeof(size_t),
                                    .count_offset = offsetof(svs_list, count),
                                    .element = element},
                         type);
    }
    if (element->kind == SVS_OPTIONAL) return SVS_OK;
    return keep_type(load,
                     (svs_type){.kind = SVS_OPTIONAL,
                                .size = element->size + alignment_of(element),
                                .count_size = 1,
                                .count_offset = element->size,
                                .limit = 1,
                                .element = element},
                     type);
}

svs_status svs__struct_type(table_load *load, svs_field *fields, size_t count,
                            const svs_type **type) {
    size_t size = 0;
    size_t alignment = 1;
    for (size_t i = 0; i < count; i++) {
        fields[i].offset = round_up(size, alignment_of(fields[i].type));
        size = fields[i].offset + fields[i].type->size;
        alignment = svs__max(alignment, alignment_of(fields[i].type));
    }
    return keep_type(load,
                     (svs_type){.kind = SVS_STRUCT,
                                .size = round_up(size, alignment),
                                .fields = fields,
                                .field_count = count},
                     type);
}

svs_status svs__uses_hooks(const svs_type *type, const svs_allocator *allocator, bool *uses,
                           svs_error *error) {
    type_graph graph = {};
    const svs_status status = svs__graph_collect(&graph, type, allocator, error);
    *uses = false;
    for (size_t i = 0; i < graph.definitions.count; i++) {
        const svs_type *definition = graph.definitions.items[i];
        for (size_t j = 0; j < definition->field_count; j++) {
            for (const svs_type *t = definition->fields[j].type; t; t = t->element) {
                *uses |= t->layout == SVS_FOREIGN;
            }
        }
    }
    svs__graph_free(&graph);
    return status;
}

typedef struct type_text {
    table_load *load;
    const char *next;
    bool has_date;
} type_text;

static bool accept_mark(type_text *t, const char *mark) {
    t->next += strspn(t->next, " ");
    if (strncmp(t->next, mark, strlen(mark)) != 0) return false;
    t->next += strlen(mark);
    return true;
}

static svs_span take_until(type_text *t, const char *stops) {
    const svs_span word = {t->next, strcspn(t->next, stops)};
    t->next += word.size;
    return svs__trim_cell(word);
}

static svs_span take_word(type_text *t) { return take_until(t, "<>(){}[],|:=?#&!"); }

static svs_status parse_full(type_text *t, size_t depth, svs_field *field);

typedef LIST_OF(svs_field) field_list;

static svs_status parse_members(type_text *t, svs_kind kind, const svs_type **type) {
    field_list members = {};
    int64_t next = kind == SVS_FLAGS;
    do {
        svs_field member = {.tag = next};
        TRY(svs__keep_text(t->load, take_word(t), &member.name));
        const svs_span number = accept_mark(t, "=") ? take_word(t) : (svs_span){};
        if ((number.data && !svs__parse_i64(number.data, number.size, &member.tag)) ||
            member.tag > INT32_MAX || member.tag < INT32_MIN || !*member.name) {
            return SVS_MISMATCH;
        }
        if (!LIST_PUSH(t->load->kept, &members, member)) return svs__no_memory(t->load->error);
        next = kind == SVS_FLAGS ? member.tag * 2 : member.tag + 1;
    } while (accept_mark(t, "|") || accept_mark(t, ","));
    if (!accept_mark(t, ")")) return SVS_MISMATCH;
    return keep_type(t->load,
                     (svs_type){.kind = kind,
                                .size = sizeof(int32_t),
                                .element = svs_basic_type(SVS_I32),
                                .fields = members.items,
                                .field_count = members.count},
                     type);
}

static svs_status parse_fields(type_text *t, size_t depth, const svs_type **type) {
    field_list fields = {};
    do {
        svs_field field = {};
        TRY(svs__keep_text(t->load, take_word(t), &field.name));
        if (!*field.name || !accept_mark(t, ":")) return SVS_MISMATCH;
        TRY(parse_full(t, depth + 1, &field));
        if (!LIST_PUSH(t->load->kept, &fields, field)) return svs__no_memory(t->load->error);
    } while (accept_mark(t, ","));
    if (!accept_mark(t, "}")) return SVS_MISMATCH;
    return svs__struct_type(t->load, fields.items, fields.count, type);
}

static svs_status parse_word(type_text *t, svs_span word, const svs_type **type) {
    static const struct {
        const char *names;
        svs_kind kind;
    } words[] = {
        {"bool, boolean", SVS_BOOL},
        {"i8, int8, sbyte", SVS_I8},
        {"i16, int16, short", SVS_I16},
        {"i32, int32, int, integer", SVS_I32},
        {"i64, int64, long", SVS_I64},
        {"u8, uint8, byte", SVS_U8},
        {"u16, uint16, ushort", SVS_U16},
        {"u32, uint32, uint", SVS_U32},
        {"u64, uint64, ulong", SVS_U64},
        {"f32, float32, float, single", SVS_F32},
        {"f64, float64, double, number", SVS_F64},
        {"json, any", SVS_ANY},
        {"string, str, text, date, datetime", SVS_STRING},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!svs__names_include_loosely(words[i].names, word)) continue;
        *type = words[i].kind == SVS_STRING ? &svs__cell_string : svs_basic_type(words[i].kind);
        t->has_date |= svs__names_include_loosely("date, datetime", word);
        return SVS_OK;
    }
    return word.size ? SVS_ABSENT : SVS_MISMATCH;
}

static svs_status parse_base(type_text *t, size_t depth, svs_field *field) {
    if (accept_mark(t, "{")) return parse_fields(t, depth, &field->type);
    const bool bracketed = accept_mark(t, "("); // luban: (list#sep=;),int
    const svs_span word = take_word(t);
    if (svs__names_include_loosely("list, array, set", word)) {
        take_until(t, bracketed ? ")" : ",<");
        if (bracketed && !accept_mark(t, ")")) return SVS_MISMATCH;
        const bool angled = accept_mark(t, "<");
        if (!angled && !accept_mark(t, ",")) return SVS_MISMATCH;
        TRY(parse_full(t, depth + 1, field));
        if (angled && !accept_mark(t, ">")) return SVS_MISMATCH;
        return svs__wrap_type(t->load, SVS_LIST, &field->type);
    }
    if (svs__names_include_loosely("enum, flags", word) && accept_mark(t, "(")) {
        return parse_members(t, svs__is_word(word, "enum") ? SVS_ENUM : SVS_FLAGS, &field->type);
    }
    if (!bracketed) return parse_word(t, word, &field->type);
    t->next = word.data;
    TRY(parse_full(t, depth + 1, field));
    // Skipping another tool's attribute, as in (int#ref=items), takes the bracket with it.
    const bool skipped = t->load->dialect->foreign_types && t->next[-1] == ')';
    return accept_mark(t, ")") || skipped ? SVS_OK : SVS_MISMATCH;
}

static svs_status keep_bound(type_text *t, const char *stops, const char **bound) {
    const svs_span text = take_until(t, stops);
    return text.size ? svs__keep_text(t->load, text, bound) : SVS_OK;
}

/// Other tools' attributes are skipped, in their dialects.
static svs_status parse_attribute(type_text *t, svs_field *field) {
    static const char ends[] = "#&,>})";
    const bool foreign = t->load->dialect->foreign_types;
    const svs_span name = take_word(t);
    const bool valued = accept_mark(t, "=");
    if (svs__is_word(name, "range") && accept_mark(t, "[")) {
        TRY(keep_bound(t, ",", &field->min));
        if (!accept_mark(t, ",")) return SVS_MISMATCH;
        TRY(keep_bound(t, "])", &field->max));
        return accept_mark(t, "]") ? SVS_OK : SVS_MISMATCH;
    }
    if (valued && !foreign && svs__is_word(name, "ref")) return keep_bound(t, ends, &field->row_of);
    if (valued && svs__is_word(name, "none")) return keep_bound(t, ends, &field->none);
    field->required |= svs__is_word(name, "required");
    field->unique |= svs__is_word(name, "unique");
    if (foreign) take_until(t, "#&");
    return foreign || svs__names_include_loosely("required, unique", name) ? SVS_OK : SVS_MISMATCH;
}

static svs_status parse_full(type_text *t, size_t depth, svs_field *field) {
    if (depth >= DEEPEST_CELL_TYPE) return SVS_MISMATCH;
    TRY(parse_base(t, depth, field));
    for (; depth < DEEPEST_CELL_TYPE; depth++) {
        const bool optional = accept_mark(t, "?");
        if (!optional && !accept_mark(t, "[]")) break;
        TRY(svs__wrap_type(t->load, optional ? SVS_OPTIONAL : SVS_LIST, &field->type));
    }
    field->required |= accept_mark(t, "!");
    while (accept_mark(t, "#") || accept_mark(t, "&")) TRY(parse_attribute(t, field));
    return SVS_OK;
}

svs_status svs__parse_type(table_load *load, const char *text, plan_node *node) {
    type_text t = {load, text, false};
    svs_field field = node->field;
    TRY(parse_full(&t, 0, &field));
    if (take_until(&t, "").size) return SVS_MISMATCH;
    const svs_type *inner = field.type;
    while (svs__is_sequence(inner->kind)) inner = inner->element;
    if (t.has_date && inner->kind == SVS_STRUCT) return SVS_MISMATCH;
    const svs_status status =
        inner->fields ? svs__type_check(field.type, load->heap, load->error) : SVS_OK;
    if (status != SVS_OK) return status == SVS_MISUSE ? SVS_MISMATCH : status;
    node->field = field;
    node->is_date = t.has_date;
    return SVS_OK;
}
