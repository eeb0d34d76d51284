#include "codec/column.h"

// A column's first byte is one of these, plus a width of up to 31 bits where it has one.
enum : uint8_t {
    COLUMN_FRAMED = 0x00,
    COLUMN_SHIFTED = 0x20,
    COLUMN_STEPS = 0x40,
    COLUMN_RAW = 0x60,
    COLUMN_RUNS = 0x61,
    COLUMN_WIDTH_MASK = 0x1F,
};

/// Packing wider values would save too little to be worth its time.
enum { WIDEST_PACKED = 24 };

static unsigned bits_between(int32_t least, int32_t most) {
    const uint32_t range = (uint32_t)most - (uint32_t)least;
    return range ? 32 - (unsigned)__builtin_clz(range) : 0;
}

static void write_column_number(byte_writer *writer, uint32_t number) {
    svs__write_varint(writer, svs__zigzag((int32_t)number));
}

static uint32_t read_column_number(byte_reader *reader) {
    return (uint32_t)svs__unzigzag(svs__read_varint(reader));
}

static void write_packed(byte_writer *writer, const uint32_t *values, size_t count,
                         column_frame frame) {
    write_column_number(writer, frame.base);
    const size_t size = svs__packed_size(count, frame.width);
    uint8_t *room = (uint8_t *)svs__write_room(writer, size + 8);
    if (!room) return;
    svs__pack(room, values, count, frame);
    writer->buffer->size += size;
}

static void write_raw(byte_writer *writer, const uint32_t *values, size_t count) {
    svs__write_byte(writer, COLUMN_RAW);
    svs__write(writer, values, 4 * count);
}

/// Whether the first few values already rule out every other form, or nearly.
static bool looks_like_noise(const uint32_t *values) {
    enum { SAMPLE = 17 };
    const column_survey s = svs__survey(values, SAMPLE);
    return s.changes == SAMPLE - 1 && (s.varying_bits & 1) &&
           bits_between(s.least, s.most) > WIDEST_PACKED &&
           bits_between(s.least_step, s.most_step) > WIDEST_PACKED;
}

static void write_steps(byte_writer *writer, const uint32_t *values, size_t count,
                        column_frame frame) {
    column_values steps;
    steps[0] = frame.base;
    for (size_t i = 1; i < count; i++) steps[i] = values[i] - values[i - 1];
    svs__write_byte(writer, (uint8_t)(COLUMN_STEPS | frame.width));
    write_column_number(writer, values[0] - frame.base);
    write_packed(writer, steps, count, frame);
}

static void write_numbers(byte_writer *writer, const uint32_t *values, size_t count, bool may_run);

static void write_runs(byte_writer *writer, const uint32_t *values, size_t count) {
    column_values heads;
    column_values lengths;
    size_t runs = 0;
    for (size_t i = 1; i < count; i++) {
        lengths[runs] = (uint32_t)i;
        runs += values[i] != values[i - 1];
    }
    lengths[runs++] = (uint32_t)count;
    for (uint32_t run = 0, start = 0; run < runs; run++) {
        heads[run] = values[start];
        lengths[run] -= start;
        start += lengths[run];
    }
    svs__write_byte(writer, COLUMN_RUNS);
    svs__write_byte(writer, (uint8_t)(runs - 1));
    write_numbers(writer, heads, runs, false);
    write_numbers(writer, lengths, runs, false);
}

static void write_numbers(byte_writer *writer, const uint32_t *values, size_t count, bool may_run) {
    if (count == 1) {
        write_column_number(writer, values[0]);
        return;
    }
    // Most columns of floats can be told to be too wide at a glance.
    if (count == BLOCK_ROWS && looks_like_noise(values)) {
        write_raw(writer, values, count);
        return;
    }
    const column_survey s = svs__survey(values, count);
    const unsigned shift = s.varying_bits ? (unsigned)__builtin_ctz(s.varying_bits) : 0;
    const unsigned width = bits_between(s.least, s.most) - shift;
    const unsigned step_width = bits_between(s.least_step, s.most_step);
    // Steps and runs are slower to read, so they must win by a margin.
    const size_t framed_cost = count * width;
    const size_t step_cost = (count * (step_width + 1)) + 24;
    const size_t run_cost = ((s.changes + 1) * (width + 8)) + 48;
    if (may_run && run_cost < framed_cost && run_cost < step_cost) {
        write_runs(writer, values, count);
    } else if (step_cost < framed_cost && step_width <= WIDEST_PACKED) {
        write_steps(writer, values, count, (column_frame){(uint32_t)s.least_step, 0, step_width});
    } else if (width > WIDEST_PACKED) {
        write_raw(writer, values, count);
    } else {
        svs__write_byte(writer, (uint8_t)((shift ? COLUMN_SHIFTED : COLUMN_FRAMED) | width));
        if (shift) svs__write_byte(writer, (uint8_t)shift);
        write_packed(writer, values, count, (column_frame){(uint32_t)s.least, shift, width});
    }
}

/// The processor does not foresee bytes that come a column at a time, between other work.
static void fetch_later_bytes(const void *from, size_t size) {
    enum { DISTANCE = 4096 };
    for (size_t i = 0; i < size; i += 64) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the end of the bytes.
        __builtin_prefetch((const void *)((uintptr_t)from + DISTANCE + i));
    }
}

void svs__write_column(byte_writer *writer, const uint32_t *values, size_t count) {
    const svs_buffer *buffer = writer->buffer;
    const size_t start = buffer->size;
    write_numbers(writer, values, count, true);
    if (count == BLOCK_ROWS && buffer->data)
        fetch_later_bytes(buffer->data + start, buffer->size - start);
}

static bool read_packed(byte_reader *reader, uint32_t *values, size_t count, uint8_t form) {
    column_frame frame = {.width = form & COLUMN_WIDTH_MASK};
    form &= (uint8_t)~COLUMN_WIDTH_MASK;
    if (form == COLUMN_SHIFTED) frame.shift = svs__read_byte(reader);
    uint32_t sum = form == COLUMN_STEPS ? read_column_number(reader) : 0;
    frame.base = read_column_number(reader);
    const uint8_t *packed = svs__read(reader, svs__packed_size(count, frame.width));
    if (reader->failed || frame.shift > 31) return false;
    svs__unpack(packed, values, count, frame);
    if (form == COLUMN_STEPS) {
        for (size_t i = 0; i < count; i++) values[i] = sum += values[i];
    }
    return true;
}

static bool read_numbers(byte_reader *reader, uint32_t *values, size_t count, bool may_run);

static bool read_runs(byte_reader *reader, uint32_t *values, size_t count) {
    column_values heads;
    column_values lengths;
    const size_t runs = (size_t)svs__read_byte(reader) + 1;
    if (!read_numbers(reader, heads, runs, false) || !read_numbers(reader, lengths, runs, false)) {
        return false;
    }
    for (size_t run = 0; run < runs; run++) {
        if (lengths[run] > count) return false;
        for (size_t done = 0; done < lengths[run]; done += BLOCK_SLACK) {
            for (size_t i = 0; i < BLOCK_SLACK; i++) values[done + i] = heads[run];
        }
        values += lengths[run];
        count -= lengths[run];
    }
    return count == 0;
}

static bool read_numbers(byte_reader *reader, uint32_t *values, size_t count, bool may_run) {
    if (count == 1) {
        values[0] = read_column_number(reader);
        return !reader->failed;
    }
    const uint8_t form = svs__read_byte(reader);
    if (form < COLUMN_RAW) return read_packed(reader, values, count, form);
    if (form != COLUMN_RAW)
        return may_run && form == COLUMN_RUNS && read_runs(reader, values, count);
    const uint8_t *raw = svs__read(reader, 4 * count);
    if (raw) memcpy(values, raw, 4 * count);
    return raw != nullptr;
}

bool svs__read_column(byte_reader *reader, uint32_t *values, size_t count) {
    const uint8_t *start = reader->next;
    const bool read = read_numbers(reader, values, count, true);
    if (count == BLOCK_ROWS) fetch_later_bytes(start, (size_t)(reader->next - start));
    return read;
}
