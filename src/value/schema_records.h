// The JSON form of types has a description of its own, which drives both writing and reading.
#pragma once

#include <savestone/schema.h>

// In these, each svs_any refers to a type: by a kind's name, by a definition's label, or as a
// type_record.
typedef struct field_record {
    svs_field field;
    svs_any type;
} field_record;

typedef struct type_record {
    const char *kind;
    svs_type type;
    svs_any element;
    svs_any fields; ///< A list of field_record.
} type_record;

typedef struct schema_record {
    uint32_t version;
    svs_any type;    ///< For one type.
    svs_any entries; ///< For a dump: an object of references.
    svs_any definitions;
} schema_record;

extern const svs_type svs__field_record, svs__type_record, svs__schema_record;

/// 0 if there is none.
svs_kind svs__kind_named(const char *name);
