// A quick first pass over JSON text, 64 bytes at a time, that finds the length of each container.
#include "value/json_scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { JSON_BLOCK = 64 };

/// One bit for each byte of a block.
typedef struct json_marks {
    uint64_t quotes;
    uint64_t backslashes;
    uint64_t commas;
    uint64_t opens;
    uint64_t closes;
} json_marks;

#ifdef __SSE2__
static uint64_t marks_of(__m128i bytes, char wanted, int shift) {
    return (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted))) << shift;
}

static json_marks mark_block(const char *block) {
    json_marks marks = {};
#pragma GCC unroll 4
    for (int i = 0; i < JSON_BLOCK; i += 16) {
        const __m128i bytes = _mm_loadu_si128((const void *)(block + i));
        const __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8('{' - '['));
        marks.quotes |= marks_of(bytes, '"', i);
        marks.backslashes |= marks_of(bytes, '\\', i);
        marks.commas |= marks_of(bytes, ',', i);
        marks.opens |= marks_of(folded, '{', i);
        marks.closes |= marks_of(folded, '}', i);
    }
    return marks;
}
#else
// The multiplication gathers the top bit of each byte.
static uint64_t marks_of(uint64_t word, char wanted, int shift) {
    constexpr uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    word ^= 0x0101010101010101 * (uint64_t)wanted;
    const uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
    return ((zeros * 0x0002040810204081) >> 56) << shift;
}

static json_marks mark_block(const char *block) {
    json_marks marks = {};
    for (int i = 0; i < JSON_BLOCK; i += 8) {
        const uint64_t bytes = svs__load64(block + i);
        const uint64_t folded = bytes | 0x2020202020202020;
        marks.quotes |= marks_of(bytes, '"', i);
        marks.backslashes |= marks_of(bytes, '\\', i);
        marks.commas |= marks_of(bytes, ',', i);
        marks.opens |= marks_of(folded, '{', i);
        marks.closes |= marks_of(folded, '}', i);
    }
    return marks;
}
#endif

typedef struct comma_counter {
    comma_counts *counts;
    LIST_OF(uint32_t) open; ///< Indexes in `counts` of the containers that are open.
    uint64_t in_string;     ///< All ones if the last block ended inside a string.
    uint64_t escaped;       ///< 1 if it ended in a backslash that escapes the next byte.
} comma_counter;

static uint64_t bytes_outside_strings(comma_counter *c, const json_marks *marks) {
    uint64_t escaped = c->escaped;
    c->escaped = 0;
    for (uint64_t left = marks->backslashes & ~escaped; left;) {
        const uint64_t backslash = left & (0 - left);
        escaped |= backslash << 1;
        c->escaped = backslash >> 63;
        left &= ~(backslash | escaped);
    }
    uint64_t inside = marks->quotes & ~escaped;
#pragma GCC unroll 6
    for (int shift = 1; shift < JSON_BLOCK; shift *= 2) inside ^= inside << shift;
    inside ^= c->in_string;
    c->in_string = 0 - (inside >> 63);
    return ~inside;
}

// Without the instruction, which not every x86-64 has, the builtin would be a call.
static uint32_t count_bits(uint64_t bits) {
    bits -= (bits >> 1) & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F;
    return (uint32_t)((bits * 0x0101010101010101) >> 56);
}

// Returns false once the outermost container has closed.
static bool count_block(comma_counter *c, const char *block) {
    const json_marks marks = mark_block(block);
    const uint64_t outside = bytes_outside_strings(c, &marks);
    uint64_t commas = marks.commas & outside;
    uint32_t *counts = c->counts->items;
    for (uint64_t brackets = (marks.opens | marks.closes) & outside; brackets;) {
        const uint64_t bracket = brackets & (0 - brackets);
        brackets ^= bracket;
        counts[c->open.items[c->open.count - 1]] += count_bits(commas & (bracket - 1));
        commas &= 0 - bracket;
        if (bracket & marks.opens) {
            c->open.items[c->open.count++] = (uint32_t)c->counts->count;
            counts[c->counts->count++] = 0;
        } else if (--c->open.count == 0) {
            return false;
        }
    }
    counts[c->open.items[c->open.count - 1]] += count_bits(commas);
    return true;
}

// `json` starts just inside the outermost container.
bool svs__count_commas(svs_span json, uint32_t depth, const svs_allocator *allocator,
                       comma_counts *counts) {
    comma_counter c = {.counts = counts};
    bool enough = LIST_PUSH(allocator, counts, 0) && LIST_PUSH(allocator, &c.open, 0);
    for (size_t done = 0; enough && done < json.size && c.open.count <= depth; done += JSON_BLOCK) {
        if (counts->capacity - counts->count < JSON_BLOCK ||
            c.open.capacity - c.open.count < JSON_BLOCK) {
            enough = LIST_RESERVE(allocator, counts, JSON_BLOCK) &&
                     LIST_RESERVE(allocator, &c.open, JSON_BLOCK);
        }
        const char *block = (const char *)json.data + done;
        char last[JSON_BLOCK];
        if (json.size - done < JSON_BLOCK) {
            block = memcpy(memset(last, 0, sizeof last), block, json.size - done);
        }
        if (enough && !count_block(&c, block)) break;
    }
    svs__release(allocator, c.open.items);
    return enough;
}
