/// A plain byte form of a value whose type both sides know, with which a binding crosses into C
/// once for each entry. It has no schema and no checksum, so it is not for files.
///
///     svs_document *document;
///     if (svs_flat_import(bytes, type, nullptr, &document, &error) != SVS_OK) ...
///     svs_status status = svs_put(slot, "player", svs_document_value(document), &error);
///     svs_document_destroy(document);
///
/// Numbers are little-endian, and nothing is padded.
///
///     bool           u8: 0 or 1
///     integer, float its 1, 2, 4 or 8 bytes
///     enum, flags    the member's tag, or the union of the tags, as the type's `element`
///     string, bytes  u32 size, then the bytes; a null string is the size 0xFFFFFFFF alone
///     struct         each field in order
///     array          each element
///     list, map      u32 count, then each element
///     optional       u8 0, or u8 1 and the element
///     union          u32 index of the case, then what it holds
///     any            u8 svs_any_kind, then: nothing, a bool, an i64, a u64, an f64, a string,
///                    bytes, a list of any, or for an object a u32 count and a key and an any each
///     key            u32 2 * size, then the bytes; or u32 2 * n + 1 to repeat the nth key (from 0)
///                    that was spelled out in this buffer
#ifndef SAVESTONE_FLAT_H
#define SAVESTONE_FLAT_H

#include <savestone/value.h>

/// Replaces the contents of `flat`. `limits` may be null.
SVS_CHECKED_API svs_status svs_flat_write(svs_value value, const svs_limits *limits,
                                          svs_buffer *flat, svs_error *error);

/// Fills `out`. The bytes are not trusted: malformed ones are SVS_DAMAGED, and a value that its
/// type forbids, such as a map with a repeated key, is SVS_MISMATCH.
SVS_CHECKED_API svs_status svs_flat_read(svs_span flat, svs_value out,
                                         const svs_read_options *options, svs_error *error);

/// The same into a new document. `type` must outlive it.
SVS_CHECKED_API svs_status svs_flat_import(svs_span flat, const svs_type *type,
                                           const svs_read_options *options, svs_document **document,
                                           svs_error *error);

#endif // layer: value
