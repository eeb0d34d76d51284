// Writing bytes to an svs_buffer and reading them back. Fixed-width numbers are little-endian;
// varints are LEB128.
#pragma once

#include <savestone/base.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "savestone needs a little-endian target");

static inline uint32_t svs__load32(const void *from) {
    uint32_t number;
    memcpy(&number, from, sizeof number);
    return number;
}

static inline uint64_t svs__load64(const void *from) {
    uint64_t number;
    memcpy(&number, from, sizeof number);
    return number;
}

static inline void svs__store32(void *to, uint32_t number) { memcpy(to, &number, sizeof number); }
static inline void svs__store64(void *to, uint64_t number) { memcpy(to, &number, sizeof number); }

static inline uint64_t svs__zigzag(int64_t n) { return ((uint64_t)n << 1) ^ (uint64_t)(n >> 63); }
static inline int64_t svs__unzigzag(uint64_t n) { return (int64_t)((n >> 1) ^ (0 - (n & 1))); }

// ---- Writing ------------------------------------------------------------------------------------

/// Appends to a buffer. Running out of memory is remembered, so that only svs__writer_finish needs
/// checking.
typedef struct byte_writer {
    svs_buffer *buffer;
    bool failed;
} byte_writer;

/// A writer that replaces the contents of `buffer`.
static inline byte_writer svs__writer(svs_buffer *buffer) {
    buffer->size = 0;
    return (byte_writer){.buffer = buffer};
}

char *svs__writer_grow(byte_writer *writer, size_t size);

/// Room for `size` more bytes, or null. Add what you use to `writer->buffer->size`.
static inline char *svs__write_room(byte_writer *writer, size_t size) {
    svs_buffer *buffer = writer->buffer;
    if (size < buffer->capacity - buffer->size) return buffer->data + buffer->size;
    return svs__writer_grow(writer, size);
}

static inline void svs__write(byte_writer *writer, const void *bytes, size_t size) {
    char *room = svs__write_room(writer, size);
    if (!room || size == 0) return;
    memcpy(room, bytes, size);
    writer->buffer->size += size;
}

static inline void svs__write_byte(byte_writer *writer, uint8_t n) { svs__write(writer, &n, 1); }
static inline void svs__write32(byte_writer *writer, uint32_t n) { svs__write(writer, &n, 4); }
static inline void svs__write64(byte_writer *writer, uint64_t n) { svs__write(writer, &n, 8); }

static inline void svs__write_string(byte_writer *writer, const char *string) {
    svs__write(writer, string, strlen(string));
}

void svs__write_varint(byte_writer *writer, uint64_t number);
/// A varint size, then the bytes.
void svs__write_sized(byte_writer *writer, const void *bytes, size_t size);
/// Never use it for floats: their text would follow the C locale.
void svs__write_format(byte_writer *writer, const char *format, ...) SVS_PRINTF(2, 3);
/// Adds the zero byte after the contents, or reports that memory ran out and empties the buffer.
[[nodiscard]] svs_status svs__writer_finish(byte_writer *writer, svs_error *error);

// ---- Reading ------------------------------------------------------------------------------------

/// Reads bytes that are not trusted. A read past the end gives zero or null and sets `failed`.
typedef struct byte_reader {
    const uint8_t *next;
    size_t left;
    bool failed;
} byte_reader;

static inline byte_reader svs__reader(svs_span bytes) {
    return (byte_reader){.next = bytes.data ? bytes.data : (const void *)"", .left = bytes.size};
}

static inline const uint8_t *svs__read(byte_reader *reader, uint64_t size) {
    if (size > reader->left) {
        reader->failed = true;
        reader->left = 0;
        return nullptr;
    }
    const uint8_t *bytes = reader->next;
    reader->next += size;
    reader->left -= (size_t)size;
    return bytes;
}

static inline uint8_t svs__read_byte(byte_reader *reader) {
    const uint8_t *bytes = svs__read(reader, 1);
    return bytes ? *bytes : 0;
}

static inline uint32_t svs__read32(byte_reader *reader) {
    const uint8_t *bytes = svs__read(reader, 4);
    return bytes ? svs__load32(bytes) : 0;
}

static inline uint64_t svs__read64(byte_reader *reader) {
    const uint8_t *bytes = svs__read(reader, 8);
    return bytes ? svs__load64(bytes) : 0;
}

uint64_t svs__read_long_varint(byte_reader *reader);

static inline uint64_t svs__read_varint(byte_reader *reader) {
    if (reader->left && *reader->next < 0x80) return svs__read_byte(reader);
    return svs__read_long_varint(reader);
}

/// What svs__write_sized wrote. Empty on failure.
static inline svs_span svs__read_sized(byte_reader *reader) {
    const uint64_t size = svs__read_varint(reader);
    const uint8_t *bytes = svs__read(reader, size);
    return bytes ? (svs_span){bytes, (size_t)size} : (svs_span){"", 0};
}
