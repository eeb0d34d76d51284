// Building an svs_any. Each function takes a null one, and keeps it fit for svs__destroy.
#pragma once

#include "value/lifetime.h"

/// Fails with SVS_MISUSE if the game's own `any` has no known kind, or a count with a null pointer.
[[nodiscard]] static inline svs_status svs__check_any(const svs_any *any, svs_error *error) {
    if (any->kind < SVS_ANY_NULL || any->kind > SVS_ANY_OBJECT) {
        return svs_fail(error, SVS_MISUSE, "%d is no svs_any_kind", (int)any->kind);
    }
    // Text, lists and objects are all a pointer and a count.
    if (any->kind < SVS_ANY_STRING || any->text.data || !any->text.size) return SVS_OK;
    return svs_fail(error, SVS_MISUSE, "its count is %zu, but its pointer is null", any->text.size);
}

[[nodiscard]] svs_status svs__own_text(filling *f, svs_span text, svs_text *copy);
/// Makes a string or bytes.
[[nodiscard]] svs_status svs__make_any_text(filling *f, svs_any_kind kind, svs_span text,
                                            svs_any *any);
/// Makes a list or an object of `count` nulls.
[[nodiscard]] svs_status svs__make_any_container(filling *f, svs_any_kind kind, size_t count,
                                                 svs_any *any);

static inline svs_any svs__any_from_u64(uint64_t number) {
    if (number > INT64_MAX) return (svs_any){.kind = SVS_ANY_UINT, .unsigned_integer = number};
    return (svs_any){.kind = SVS_ANY_INT, .integer = (int64_t)number};
}

/// svs_document_infer. Without `merge_numbers`, a place with both integers and floats stays `any`.
[[nodiscard]] svs_status svs__infer_document(const svs_any *any, bool merge_numbers,
                                             const svs_read_options *options,
                                             svs_document **document, svs_error *error);
