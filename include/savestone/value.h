/// Working with described memory: defaults, copies, comparison, paths.
///
///     Player twin;
///     if (svs_copy(SVS_AS(Player, &player), SVS_AS(Player, &twin), nullptr, &error) != SVS_OK) ...
///     svs_free(SVS_AS(Player, &twin), nullptr);
///
/// A call that fills a value overwrites its described members and no others. It never reads or
/// frees what they pointed to, unless the options say `replace`. On failure the value is untouched.
#ifndef SAVESTONE_VALUE_H
#define SAVESTONE_VALUE_H

#include <savestone/schema.h>

/// For every call that fills a value.
typedef struct svs_read_options {
    /// Gives the value its lists and strings, each as a block of its own that the game may grow or
    /// free. Default malloc.
    const svs_allocator *allocator;
    svs_limits limits;
    const char *file; ///< The name of the source, for messages.
    bool subset;      ///< Skips fields that the type does not have, instead of failing.
    bool replace;     ///< On success, frees what the value held before, with `allocator`.
    const void *reserved[4];
} svs_read_options;

/// Fills `out` with its type's defaults: each field's `initial`, or else zero.
SVS_CHECKED_API svs_status svs_default(svs_value out, const svs_read_options *options,
                                       svs_error *error);

/// Fills `out` with a deep copy of `from`. If the types differ, fields and enum members match by
/// name as they do in a load, and a value that does not fit is SVS_MISMATCH.
SVS_CHECKED_API svs_status svs_copy(svs_value from, svs_value out, const svs_read_options *options,
                                    svs_error *error);

/// Frees the lists and strings that described members point to, and leaves them null and empty.
/// `allocator` is the one that they came from; null for malloc.
SVS_API void svs_free(svs_value value, const svs_allocator *allocator);

/// Whether two values have the same type and would be saved the same. Floats compare by their bits.
SVS_API bool svs_equal(svs_value a, svs_value b);

/// Views the part of `value` at `path`, such as `bag[2].count` or `flags["door 1"]`; in a map, the
/// brackets hold a key. An empty path is the value itself. SVS_ABSENT if there is no such part.
SVS_CHECKED_API svs_status svs_at(svs_value value, const char *path, svs_value *part,
                                  svs_error *error);

/// One difference between two values. It is valid only during the callback.
typedef struct svs_change {
    const char *path;
    svs_value before; ///< Its type is null if the part was added.
    svs_value after;  ///< Its type is null if the part was removed.
} svs_change;

/// Any result but SVS_OK stops svs_diff, which returns it.
typedef svs_status svs_change_function(void *context, const svs_change *change, svs_error *error);

/// Calls `changed` for each smallest part that differs. The types may differ: fields pair up by
/// name, map elements by key, and list elements by index. Each path starts with `name`, which may
/// be null. Of the options, `allocator` and `limits` count.
SVS_CHECKED_API svs_status svs_diff(svs_value before, svs_value after, const char *name,
                                    svs_change_function *changed, void *context,
                                    const svs_read_options *options, svs_error *error);

/// A value together with its type and memory, for data that no struct describes.
typedef struct svs_document svs_document;

/// A document that holds the defaults of `type`, which must outlive it. Any call that fills a value
/// can then fill it, given the document's allocator.
SVS_CHECKED_API svs_status svs_document_create(const svs_type *type,
                                               const svs_read_options *options,
                                               svs_document **document, svs_error *error);

/// A document that holds a deep copy of `from` and of its type.
SVS_CHECKED_API svs_status svs_document_copy(svs_value from, const svs_read_options *options,
                                             svs_document **document, svs_error *error);

/// A document that holds a copy of `any` under the type that saves it best: objects become structs,
/// arrays of like objects become lists of structs, and what has no regular shape stays `any`.
/// Copying the document's value into an svs_any gives back an equal one, but that integers up to
/// 2^53 become floats where they share a place with floats, as suits JavaScript and Lua.
SVS_CHECKED_API svs_status svs_document_infer(const svs_any *any, const svs_read_options *options,
                                              svs_document **document, svs_error *error);

/// Valid until the document is destroyed. It may be changed in place, with the document's
/// allocator.
SVS_API svs_value svs_document_value(const svs_document *document);
SVS_API const svs_allocator *svs_document_allocator(svs_document *document);
SVS_API void svs_document_destroy(svs_document *document);

#endif // layer: value
