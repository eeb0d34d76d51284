// Making, moving and destroying values. See access.h for what "blank" means.
#pragma once

#include "base/bytes.h"
#include "value/access.h"

/// What every walk that fills a value carries.
typedef struct filling {
    const svs_allocator *allocator; ///< For the value's own lists and strings.
    const svs_allocator *scratch;   ///< For working memory.
    load_budget budget;
    bool subset;
    svs_error *error;
} filling;

/// `options` may be null.
filling svs__filling(const svs_read_options *options, svs_error *error);

/// Makes zeroed memory a blank value.
void svs__construct(svs_value value);
/// Frees what the value owns and destroys its foreign containers.
void svs__destroy(svs_value value, const svs_allocator *allocator);
/// Makes blank a value that a foreign container constructed, whatever its constructors put there.
void svs__make_blank(svs_value value);

/// Gives a blank value its type's defaults, and a blank field its `initial` or else those.
[[nodiscard]] svs_status svs__fill_default(filling *f, svs_value blank);
[[nodiscard]] svs_status svs__fill_initial(filling *f, const svs_field *field, svs_value blank);

/// The one checked conversion: fills a blank value from another by the rules of schema/match.h.
[[nodiscard]] svs_status svs__convert(filling *f, svs_value from, svs_value blank);

/// Fills a blank `any` with the shape that `from` has in JSON.
[[nodiscard]] svs_status svs__convert_to_any(filling *f, svs_value from, svs_any *blank);
/// Fills a blank value from an `any`, as leniently as from JSON: keys in another case style, enums
/// by number or by name in any case, numbers as strings, and the nearest f32 for a float.
[[nodiscard]] svs_status svs__fill_from_any(filling *f, const svs_any *any, svs_value blank);
/// Fills a blank value from JSON in UTF-8. Errors have a line and a column within `json`.
[[nodiscard]] svs_status svs__fill_from_json(filling *f, svs_span json, svs_value blank);
/// Fills a blank value from bare text, such as a table's cell or a map's key in JSON: a number, a
/// bool or an enum member in any case, flags joined by `|` or `,`, a string as it is, bytes in
/// base64, none for an optional if empty, and JSON for the other kinds. An `any` gets a string.
[[nodiscard]] svs_status svs__fill_from_text(filling *f, svs_span text, svs_value blank);

/// Fails with SVS_MISMATCH, naming the key, if two elements of a map have the same one. Does
/// nothing for other sequences. Call it on what was filled, before svs__end_writing.
[[nodiscard]] svs_status svs__check_keys(const sequence *s, const svs_allocator *scratch,
                                         svs_error *error);

/// Moves the described members of `from` over those of `to`, of which only the foreign containers
/// need be valid; what its pointers held is not freed. `from` then owns nothing but its emptied
/// foreign containers, and is fit for svs__destroy.
void svs__move(svs_value from, svs_value to);

/// A copy of a checked type, in the builder's layout, as the root of a new schema.
[[nodiscard]] svs_status svs__copy_type(filling *f, const svs_type *type, svs_schema **schema);

typedef svs_status fill_function(filling *f, svs_value blank, void *context);
/// Two of them. The first takes no context, and the second the svs_value to convert.
fill_function svs__fill_with_defaults, svs__fill_with_copy;

/// Fails with SVS_MISUSE for a null type, null data or an unsound type.
[[nodiscard]] svs_status svs__check_value(svs_value value, const svs_allocator *allocator,
                                          svs_error *error);

/// Ends a call that writes a value to a buffer: holds the bytes to the limit, and leaves the buffer
/// empty on failure.
[[nodiscard]] svs_status svs__finish_output(byte_writer *writer, svs_status status,
                                            load_budget *budget, svs_error *error);

/// What every public call that fills a value is made of. Checks `out`'s type, runs `fill` on a
/// blank temporary, and only on success moves the described members into `out`, honouring
/// `replace`. Names `options->file` in errors.
[[nodiscard]] svs_status svs__fill(svs_value out, const svs_read_options *options,
                                   fill_function *fill, void *context, svs_error *error);

/// A document whose value, of the root type of `schema`, is filled by `fill` from the document's
/// own arena, which draws on `options->allocator`. It takes `schema`, even on failure.
[[nodiscard]] svs_status svs__fill_document(svs_schema *schema, const svs_read_options *options,
                                            fill_function *fill, void *context,
                                            svs_document **document, svs_error *error);
/// The same for a type that outlives the document.
[[nodiscard]] svs_status svs__fill_document_of(const svs_type *type,
                                               const svs_read_options *options, fill_function *fill,
                                               void *context, svs_document **document,
                                               svs_error *error);
