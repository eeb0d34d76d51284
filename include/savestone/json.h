/// Values and types as JSON. docs/json.md shows the form of each kind.
///
///     svs_buffer text = {};
///     if (svs_json_write(SVS_AS(Player, &player), nullptr, &text, &error) != SVS_OK) ...
///     Player twin;
///     svs_span json = {text.data, text.size};
///     if (svs_json_read(json, SVS_AS(Player, &twin), nullptr, &error) != SVS_OK) ...
///     svs_buffer_free(&text);
///
/// What is written reads back exactly, in any locale. Readers take UTF-8, or UTF-16 as Windows
/// saves it, and are strict but for words for NaN and infinity, and unquoted integer keys. Their
/// errors give the line, the column and the path.
#ifndef SAVESTONE_JSON_H
#define SAVESTONE_JSON_H

#include <savestone/value.h>

typedef struct svs_json_options {
    uint32_t indent; ///< Spaces for each level, up to 16. Default none, all on one line.
    svs_limits limits;
    const void *reserved[4];
} svs_json_options;

/// Replaces the contents of `json` with the value's text, which has no final line break.
SVS_CHECKED_API svs_status svs_json_write(svs_value value, const svs_json_options *options,
                                          svs_buffer *json, svs_error *error);

/// Fills `out` from what svs_json_write or another serializer wrote: keys may be in another case
/// style or be earlier names, enums may be numbers or names in any case, vectors `{x,y,z}`, and
/// numbers strings. A missing field takes its `initial`. A key that matches no field (unless the
/// options say `subset`) or several is SVS_MISMATCH.
SVS_CHECKED_API svs_status svs_json_read(svs_span json, svs_value out,
                                         const svs_read_options *options, svs_error *error);

/// Reads JSON that has no schema, with the type that svs_document_infer would choose, except that
/// integers never become floats.
SVS_CHECKED_API svs_status svs_json_import(svs_span json, const svs_read_options *options,
                                           svs_document **document, svs_error *error);

/// Replaces the part of `value` at `path` (see svs_at), which keeps its type. The part's old lists
/// and strings are freed only if the options say `replace`.
SVS_CHECKED_API svs_status svs_json_set(svs_value value, const char *path, svs_span json,
                                        const svs_read_options *options, svs_error *error);

// ---- Types --------------------------------------------------------------------------------------

/// Writes a type with all its properties, but not its memory layout.
SVS_CHECKED_API svs_status svs_schema_to_json(const svs_type *type, const svs_json_options *options,
                                              svs_buffer *json, svs_error *error);

/// Makes a finished schema, laid out by the builder; svs_schema_root gives the type.
SVS_CHECKED_API svs_status svs_schema_from_json(svs_span json, const svs_read_options *options,
                                                svs_schema **schema, svs_error *error);

/// An entry that a game saves, and its type.
typedef struct svs_entry_type {
    const char *key;
    const svs_type *type;
} svs_entry_type;

/// Writes what `savestone check` compares: a game's version and the type of each of its entries.
/// Fails with SVS_MISUSE if a field's `initial` does not fit it, which a load would only find
/// later.
SVS_CHECKED_API svs_status svs_schema_dump(uint32_t version, const svs_entry_type *entries,
                                           size_t count, svs_buffer *json, svs_error *error);

/// Reads a dump. The schema's root is a struct with a field for each entry, named by its key.
SVS_CHECKED_API svs_status svs_schema_from_dump(svs_span json, const svs_read_options *options,
                                                uint32_t *version, svs_schema **schema,
                                                svs_error *error);

#endif // layer: value
