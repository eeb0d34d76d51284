// The inner loops of columns.
#include "codec/column.h"
#include "codec/dispatch.h"

typedef uint32_t pack_lanes __attribute__((vector_size(4 * PACK_LANES)));

HOT_LOOP void survey_values(const uint32_t *values, size_t count, column_survey *out) {
    column_survey s = {(int32_t)values[0], (int32_t)values[0], INT32_MAX, INT32_MIN, 0, 0};
    for (size_t i = 1; i < count; i++) {
        const int32_t value = (int32_t)values[i];
        const int32_t step = (int32_t)(values[i] - values[i - 1]);
        s.least = value < s.least ? value : s.least;
        s.most = value > s.most ? value : s.most;
        s.least_step = step < s.least_step ? step : s.least_step;
        s.most_step = step > s.most_step ? step : s.most_step;
        s.varying_bits |= (uint32_t)step;
        s.changes += step != 0;
    }
    *out = s;
}
DISPATCHED(survey_values, (const uint32_t *values, size_t count, column_survey *out),
           (values, count, out))

column_survey svs__survey(const uint32_t *values, size_t count) {
    column_survey survey;
    survey_values_fastest(values, count, &survey);
    return survey;
}

// A long column is eight interleaved bit streams, so that a vector packs eight values at once.
HOT_LOOP void pack_in_lanes(uint8_t *out, const uint32_t *values, size_t count,
                            column_frame frame) {
    const pack_lanes numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    const pack_lanes shift = (pack_lanes){} + frame.shift;
    pack_lanes word = {};
    unsigned used = 0;
    for (size_t i = 0; i < count; i += PACK_LANES) {
        pack_lanes next;
        memcpy(&next, values + i, sizeof next);
        next = (next - frame.base) >> shift;
        if (count - i < PACK_LANES) next &= (pack_lanes)(numbers < (uint32_t)(count - i));
        word |= next << used;
        used += frame.width;
        if (used < 32) continue;
        memcpy(out, &word, sizeof word);
        out += sizeof word;
        used -= 32;
        word = next >> (frame.width - used);
    }
    if (used) memcpy(out, &word, sizeof word);
}
DISPATCHED(pack_in_lanes, (uint8_t *out, const uint32_t *values, size_t count, column_frame frame),
           (out, values, count, frame))

HOT_LOOP void unpack_lanes(const uint8_t *in, uint32_t *values, size_t count, column_frame frame) {
    const uint32_t mask = (UINT32_C(1) << frame.width) - 1;
    pack_lanes word = {};
    unsigned left = 0;
    for (size_t i = 0; i < count; i += PACK_LANES) {
        pack_lanes next = word;
        if (left < frame.width) {
            memcpy(&word, in, sizeof word);
            in += sizeof word;
            next |= word << left;
            word >>= frame.width - left;
            left += 32;
        } else {
            word >>= frame.width;
        }
        left -= frame.width;
        next = ((next & mask) << frame.shift) + frame.base;
        memcpy(values + i, &next, sizeof next);
    }
}
DISPATCHED(unpack_lanes, (const uint8_t *in, uint32_t *values, size_t count, column_frame frame),
           (in, values, count, frame))

static void pack_in_order(uint8_t *out, const uint32_t *values, size_t count, column_frame frame) {
    uint64_t bits = 0;
    unsigned used = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= (uint64_t)((values[i] - frame.base) >> frame.shift) << used;
        used += frame.width;
        svs__store64(out, bits);
        out += used / 8;
        bits >>= used & ~7U;
        used %= 8;
    }
}

static void unpack_in_order(const uint8_t *in, uint32_t *values, size_t count, column_frame frame) {
    uint8_t padded[(4 * FEWEST_IN_LANES) + 8];
    const size_t size = svs__packed_size(count, frame.width);
    memcpy(padded, in, size);
    svs__store64(padded + size, 0);
    const uint32_t mask = (UINT32_C(1) << frame.width) - 1;
    for (size_t i = 0, bit = 0; i < count; i++, bit += frame.width) {
        const uint32_t packed = (uint32_t)(svs__load64(padded + (bit / 8)) >> (bit % 8)) & mask;
        values[i] = (packed << frame.shift) + frame.base;
    }
}

void svs__pack(uint8_t *out, const uint32_t *values, size_t count, column_frame frame) {
    if (frame.width == 0) return;
    if (count >= FEWEST_IN_LANES) {
        pack_in_lanes_fastest(out, values, count, frame);
    } else {
        pack_in_order(out, values, count, frame);
    }
}

void svs__unpack(const uint8_t *in, uint32_t *values, size_t count, column_frame frame) {
    if (count >= FEWEST_IN_LANES || frame.width == 0) {
        unpack_lanes_fastest(in, values, count, frame);
    } else {
        unpack_in_order(in, values, count, frame);
    }
}
