#include "base/bytes.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdckdint.h>
#include <stdio.h>

void svs_buffer_free(svs_buffer *buffer) {
    if (!buffer) return;
    svs__release(&buffer->allocator, buffer->data);
    *buffer = (svs_buffer){.allocator = buffer->allocator};
}

char *svs__writer_grow(byte_writer *writer, size_t size) {
    svs_buffer *buffer = writer->buffer;
    size_t with_terminator;
    writer->failed = writer->failed || ckd_add(&with_terminator, svs__max(size, 63), 1) ||
                     !svs__reserve_items(&buffer->allocator, (void *)&buffer->data,
                                         &buffer->capacity, buffer->size, with_terminator, 1);
    return writer->failed ? nullptr : buffer->data + buffer->size;
}

void svs__write_varint(byte_writer *writer, uint64_t number) {
    uint8_t *room = (uint8_t *)svs__write_room(writer, 10);
    if (!room) return;
    size_t used = 0;
    for (; number >= 0x80; number >>= 7) room[used++] = (uint8_t)(number | 0x80);
    room[used++] = (uint8_t)number;
    writer->buffer->size += used;
}

void svs__write_sized(byte_writer *writer, const void *bytes, size_t size) {
    svs__write_varint(writer, size);
    svs__write(writer, bytes, size);
}

void svs__write_format(byte_writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);
    char *room = svs__write_room(writer, size);
    if (!room) return;
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
    writer->buffer->size += size;
}

svs_status svs__writer_finish(byte_writer *writer, svs_error *error) {
    if (writer->failed) writer->buffer->size = 0;
    char *end = svs__write_room(writer, 0);
    if (end) *end = '\0';
    return writer->failed ? svs__no_memory(error) : SVS_OK;
}

uint64_t svs__read_long_varint(byte_reader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = svs__read_byte(reader);
        if (shift == 63 && byte > 1) break;
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80) return reader->failed ? 0 : number;
    }
    *reader = (byte_reader){.next = reader->next, .failed = true};
    return 0;
}
