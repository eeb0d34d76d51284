// Columns of up to BLOCK_ROWS 32-bit numbers: what everything but the bytes of text is stored as.
#pragma once

#include "base/bytes.h"

enum {
    BLOCK_ROWS = 256,
    /// Loops write eight items at a time rather than branch, so arrays have this many to spare.
    BLOCK_SLACK = 8,
};

typedef uint32_t column_values[BLOCK_ROWS + BLOCK_SLACK];

/// `values` has BLOCK_SLACK to spare, for both of these.
void svs__write_column(byte_writer *writer, const uint32_t *values, size_t count);
/// False if the bytes are bad.
[[nodiscard]] bool svs__read_column(byte_reader *reader, uint32_t *values, size_t count);

// ---- Bit-packing --------------------------------------------------------------------------------

enum { PACK_LANES = 8, FEWEST_IN_LANES = 48 };

/// A value is stored as `(value - base) >> shift`, in `width` bits.
typedef struct column_frame {
    uint32_t base;
    unsigned shift;
    unsigned width;
} column_frame;

typedef struct column_survey {
    int32_t least, most;
    int32_t least_step, most_step; ///< From one value to the next.
    uint32_t varying_bits;
    uint32_t changes;
} column_survey;

static inline size_t svs__packed_size(size_t count, unsigned width) {
    if (count < FEWEST_IN_LANES) return ((count * width) + 7) / 8;
    const size_t lane_bits = (count + PACK_LANES - 1) / PACK_LANES * width;
    return (lane_bits + 31) / 32 * 4 * PACK_LANES;
}

/// Needs two values or more.
column_survey svs__survey(const uint32_t *values, size_t count);
/// May write 8 bytes past the packed size.
void svs__pack(uint8_t *out, const uint32_t *values, size_t count, column_frame frame);
void svs__unpack(const uint8_t *in, uint32_t *values, size_t count, column_frame frame);
