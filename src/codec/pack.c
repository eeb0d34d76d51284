// The inner loops of columns. Each is written once, in portable vector code, and on x86-64 is
// compiled a second time for AVX2.
#include "codec/column.h"

enum { PACK_LANES = 8, PACK_ROUNDS = BLOCK_ROWS / PACK_LANES };

typedef uint32_t pack_lanes __attribute__((vector_size(4 * PACK_LANES)));

#ifdef __x86_64__
#define DISPATCHED(name, parameters, arguments)                                                    \
    [[gnu::target("avx2")]] static void name##_avx2 parameters { name arguments; }                 \
    static void name##_fastest parameters {                                                        \
        if (__builtin_cpu_supports("avx2")) {                                                      \
            name##_avx2 arguments;                                                                 \
        } else {                                                                                   \
            name arguments;                                                                        \
        }                                                                                          \
    }
#else
#define DISPATCHED(name, parameters, arguments)                                                    \
    static void name##_fastest parameters { name arguments; }
#endif

[[gnu::always_inline]] static inline void survey_values(const uint32_t *values, size_t count,
                                                        column_survey *out) {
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

// A full block is eight interleaved bit streams, so that a vector packs eight values at once.
[[gnu::always_inline]] static inline void pack_block(uint8_t *out, const uint32_t *values,
                                                     column_frame frame) {
    pack_lanes word = {};
    unsigned used = 0;
    for (size_t round = 0; round < PACK_ROUNDS; round++) {
        pack_lanes next;
        memcpy(&next, values + (round * PACK_LANES), sizeof next);
        next = (next - frame.base) >> frame.shift;
        word |= next << used;
        used += frame.width;
        if (used < 32) continue;
        memcpy(out, &word, sizeof word);
        out += sizeof word;
        used -= 32;
        word = next >> (frame.width - used);
    }
}
DISPATCHED(pack_block, (uint8_t *out, const uint32_t *values, column_frame frame),
           (out, values, frame))

[[gnu::always_inline]] static inline void unpack_block(const uint8_t *in, uint32_t *values,
                                                       column_frame frame) {
    const uint32_t mask = (UINT32_C(1) << frame.width) - 1;
    for (unsigned round = 0, bit = 0; round < PACK_ROUNDS; round++, bit += frame.width) {
        pack_lanes low;
        pack_lanes high;
        memcpy(&low, in + (bit / 32 * sizeof low), sizeof low);
        memcpy(&high, in + ((bit + frame.width - 1) / 32 * sizeof high), sizeof high);
        // If the value lies in one word, the mask removes what `high` adds.
        low = (low >> (bit % 32)) | (high << 1 << (31 - (bit % 32)));
        low = ((low & mask) << frame.shift) + frame.base;
        memcpy(values + (round * PACK_LANES), &low, sizeof low);
    }
}
DISPATCHED(unpack_block, (const uint8_t *in, uint32_t *values, column_frame frame),
           (in, values, frame))

static void pack_partial(uint8_t *out, const uint32_t *values, size_t count, column_frame frame) {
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

static void unpack_partial(const uint8_t *in, uint32_t *values, size_t count, column_frame frame) {
    uint8_t padded[(4 * BLOCK_ROWS) + 8];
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
    if (count == BLOCK_ROWS) {
        pack_block_fastest(out, values, frame);
    } else {
        pack_partial(out, values, count, frame);
    }
}

void svs__unpack(const uint8_t *in, uint32_t *values, size_t count, column_frame frame) {
    if (frame.width == 0) {
        for (size_t i = 0; i < count; i++) values[i] = frame.base;
    } else if (count == BLOCK_ROWS) {
        unpack_block_fastest(in, values, frame);
    } else {
        unpack_partial(in, values, count, frame);
    }
}
