#include "sync/state.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "journal/slots.h"

constexpr uint64_t sync_state_size_limit = 1 << 20;
constexpr uint64_t sync_state_format = 1; ///< Seeds the checksum, so another format reads as none.

static void write_state_id(byte_writer *writer, commit_id id) {
    svs__write(writer, id.run, sizeof id.run);
    svs__write64(writer, id.generation);
}

static commit_id read_state_id(byte_reader *reader) {
    commit_id id = {};
    const uint8_t *run = svs__read(reader, sizeof id.run);
    if (run) memcpy(id.run, run, sizeof id.run);
    id.generation = svs__read64(reader);
    return id;
}

static void write_state(byte_writer *writer, const sync_state *state) {
    const cloud_save *cloud = &state->cloud;
    write_state_id(writer, state->held);
    write_state_id(writer, state->kept);
    svs__write_sized(writer, cloud->tag.text, strlen(cloud->tag.text));
    svs__write32(writer, cloud->version);
    svs__write_byte(writer, cloud->encrypted);
    svs__write_byte(writer, cloud->deleted);
    svs__write64(writer, cloud->refused_in);
    write_state_id(writer, cloud->lineage.head);
    for (size_t i = 0; i < cloud->lineage.runs.count; i++)
        write_state_id(writer, cloud->lineage.runs.items[i]);
}

/// False if out of memory.
static bool read_state(byte_reader *reader, sync_state *state, const svs_allocator *allocator) {
    cloud_save *cloud = &state->cloud;
    state->held = read_state_id(reader);
    state->kept = read_state_id(reader);
    const svs_span tag = svs__read_sized(reader);
    memcpy(cloud->tag.text, tag.data, svs__min(tag.size, sizeof cloud->tag.text - 1));
    cloud->version = svs__read32(reader);
    cloud->encrypted = svs__read_byte(reader);
    cloud->deleted = svs__read_byte(reader);
    cloud->refused_in = svs__read64(reader);
    cloud->lineage.head = read_state_id(reader);
    while (reader->left)
        if (!LIST_PUSH(allocator, &cloud->lineage.runs, read_state_id(reader))) return false;
    return true;
}

static svs_status parse_state(const svs_buffer *bytes, sync_state *state,
                              const svs_allocator *allocator, svs_error *error) {
    if (bytes->size < sizeof state->stored) return SVS_OK;
    const size_t size = bytes->size - sizeof state->stored;
    const uint64_t checksum = svs__hash(bytes->data, size, sync_state_format);
    if (checksum != svs__load64(bytes->data + size)) return SVS_OK;
    byte_reader reader = svs__reader((svs_span){bytes->data, size});
    state->stored = checksum;
    if (!read_state(&reader, state, allocator)) return svs__no_memory(error);
    if (reader.failed) svs__sync_state_free(state, allocator);
    return SVS_OK;
}

svs_status svs__sync_state_load(const journal_options *options, const char *file, sync_state *state,
                                svs_error *error) {
    svs_buffer bytes = {.allocator = options->allocator};
    const file_name name = svs__slot_sibling(file, SYNC_STATE_SUFFIX);
    svs_status status =
        svs__file_read(options->backend, name.text, sync_state_size_limit, &bytes, error);
    if (status == SVS_OK) status = parse_state(&bytes, state, &options->allocator, error);
    svs_buffer_free(&bytes);
    return status == SVS_ABSENT || status == SVS_TOO_LARGE ? SVS_OK : status;
}

svs_status svs__sync_state_store(const journal_options *options, const char *file,
                                 sync_state *state, svs_error *error) {
    svs_buffer bytes = {.allocator = options->allocator};
    byte_writer writer = svs__writer(&bytes);
    write_state(&writer, state);
    const uint64_t checksum = svs__hash(bytes.data, bytes.size, sync_state_format);
    svs__write64(&writer, checksum);
    svs_status status = svs__writer_finish(&writer, error);
    if (status == SVS_OK && checksum != state->stored)
        status =
            svs__file_replace(options->backend, svs__slot_sibling(file, SYNC_STATE_SUFFIX).text,
                              svs__slot_sibling(file, SYNC_TEMPORARY_SUFFIX).text,
                              &(svs_span){bytes.data, bytes.size}, 1, error);
    if (status == SVS_OK) state->stored = checksum;
    svs_buffer_free(&bytes);
    return status;
}

void svs__sync_state_free(sync_state *state, const svs_allocator *allocator) {
    svs__lineage_free(&state->cloud.lineage, allocator);
    *state = (sync_state){};
}
