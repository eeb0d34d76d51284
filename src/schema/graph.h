// The definitions (structs, unions, enums and flags) that a type uses. Every cycle of types passes
// through one, so a walk that stops at definitions ends, and a loop over this list covers the rest.
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "schema/type.h"

static inline bool svs__is_definition(svs_kind kind) {
    return kind == SVS_STRUCT || kind == SVS_UNION || svs__has_members(kind);
}

typedef struct type_graph {
    /// In the order first met: from the root, then through each definition's fields in turn.
    LIST_OF(const svs_type *) definitions;
    hash_map indexes;
    svs_arena *keys;
} type_graph;

/// Takes a type that has not been checked or laid out, and fails with SVS_MISUSE if a link is
/// missing. Free the graph after a failure too.
[[nodiscard]] svs_status svs__graph_collect(type_graph *graph, const svs_type *root,
                                            const svs_allocator *allocator, svs_error *error);
/// The number of definitions, if this is not among them.
size_t svs__graph_index(const type_graph *graph, const svs_type *definition);
void svs__graph_free(type_graph *graph);

/// Puts `Type.field` in front of an error's path. `field` may be null.
svs_status svs__in_definition(svs_status status, const svs_type *type, const svs_field *field,
                              svs_error *error);

/// Fails for a type that holds itself in place, or nests past DEEPEST_TYPE.
svs_status svs__refuse_nesting(svs_error *error);
