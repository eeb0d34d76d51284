/// Working with described memory: defaults, copies, comparison, paths.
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

/// A value together with its type and memory, for data that no struct describes.
typedef struct svs_document svs_document;

/// Valid until the document is destroyed. It may be changed in place, with the document's
/// allocator.
SVS_API svs_value svs_document_value(const svs_document *document);
SVS_API const svs_allocator *svs_document_allocator(svs_document *document);
SVS_API void svs_document_destroy(svs_document *document);

#endif // layer: value
