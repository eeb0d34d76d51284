// What writing messages and writing their numbers and text share.
#pragma once

#include "base/memory.h"
#include "formats/protobuf.h"
#include "value/lifetime.h"

/// A field of a message that is being written, and what it holds.
typedef struct pb_item {
    const pb_field *field;     ///< Null for the unknown fields.
    const pb_binding *binding; ///< Null if the message is an object.
    svs_value value;
} pb_item;

typedef struct pb_writer {
    byte_writer out;
    filling f;
    svs_error *error;
    pb_binder binder;
    LIST_OF(pb_item) items; ///< A stack, with a part for each message that is being written.
} pb_writer;

typedef enum pb_framing : uint8_t { PB_UNLESS_ZERO, PB_TAGGED, PB_BARE } pb_framing;

static inline void svs__pb_write_tag(pb_writer *w, const pb_field *field, pb_wire wire) {
    svs__write_varint(&w->out, ((uint64_t)field->number << 3) | wire);
}

svs_status svs__pb_refuse_value(pb_writer *w, const pb_field *field, svs_value value);
[[nodiscard]] svs_status svs__pb_write_number(pb_writer *w, const pb_field *field, svs_value value,
                                              pb_framing framing);
[[nodiscard]] svs_status svs__pb_write_text(pb_writer *w, const pb_field *field, svs_value value,
                                            pb_framing framing);
[[nodiscard]] svs_status svs__pb_write_unknown(pb_writer *w, svs_value value);
