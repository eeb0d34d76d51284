#include "journal/synced.h"

#include "base/error.h"
#include "base/hash.h"
#include "journal/slots.h"

#include <time.h>

constexpr uint64_t record_size_limit = 1 << 20;
constexpr uint64_t record_format = 1; ///< Seeds the checksum.
constexpr int guard_tries = 2000;
constexpr long guard_pause_ns = 5'000'000;

static svs_status find_sync_state(const svs_backend *backend, const char *file, svs_error *error) {
    svs_file_info info;
    return svs__file_info(backend, svs__slot_sibling(file, SYNC_STATE_SUFFIX).text, &info, error);
}

static svs_status take_lock(const svs_backend *backend, const char *file, const char *suffix,
                            void **lock, svs_error *error) {
    return backend->lock(backend->context, svs__slot_sibling(file, suffix).text, lock, error);
}

svs_status svs__lock_slot(const svs_backend *backend, const char *file, bool for_sync, void **lock,
                          svs_error *error) {
    // A first try that fails must leave `error` alone if the second works.
    svs_error first;
    svs_status status = take_lock(backend, file, ".lock", lock, &first);
    if (status == SVS_OK) return SVS_OK;
    if (status == SVS_BUSY && !for_sync && find_sync_state(backend, file, nullptr) == SVS_OK) {
        for (int i = 0; i < guard_tries; i++) {
            void *guard;
            const svs_status guarded = take_lock(backend, file, SYNC_GUARD_SUFFIX, &guard, nullptr);
            if (guarded == SVS_OK) {
                status = take_lock(backend, file, ".lock", lock, error);
                backend->unlock(backend->context, guard);
                return status;
            }
            if (guarded != SVS_BUSY) break;
            nanosleep(&(struct timespec){.tv_nsec = guard_pause_ns}, nullptr);
        }
    }
    if (error) *error = first;
    return status;
}

bool svs__lineage_join(commit_lineage *into, const commit_lineage *more,
                       const svs_allocator *allocator) {
    for (size_t i = 0; i < more->runs.count; i++)
        if (!svs__lineage_add(into, more->runs.items[i], allocator)) return false;
    return true;
}

static void write_record_id(byte_writer *writer, commit_id id) {
    svs__write(writer, id.run, sizeof id.run);
    svs__write64(writer, id.generation);
}

static commit_id read_record_id(byte_reader *reader) {
    commit_id id = {};
    const uint8_t *run = svs__read(reader, sizeof id.run);
    if (run) memcpy(id.run, run, sizeof id.run);
    id.generation = svs__read64(reader);
    return id;
}

void svs__record_write_lineage(byte_writer *writer, const commit_lineage *lineage) {
    write_record_id(writer, lineage->head);
    svs__write32(writer, (uint32_t)lineage->runs.count);
    for (size_t i = 0; i < lineage->runs.count; i++)
        write_record_id(writer, lineage->runs.items[i]);
}

bool svs__record_read_lineage(byte_reader *reader, commit_lineage *lineage,
                              const svs_allocator *allocator) {
    lineage->head = read_record_id(reader);
    const uint32_t count = svs__read32(reader);
    if (count > MOST_ANCESTOR_RUNS) reader->failed = true;
    for (uint32_t i = 0; i < count && !reader->failed; i++)
        if (!LIST_PUSH(allocator, &lineage->runs, read_record_id(reader))) return false;
    return true;
}

svs_status svs__record_finish(byte_writer *writer, svs_error *error) {
    svs__write64(writer, svs__hash(writer->buffer->data, writer->buffer->size, record_format));
    return svs__writer_finish(writer, error);
}

byte_reader svs__record_reader(svs_span record) {
    const size_t size = record.size - svs__min(record.size, sizeof(uint64_t));
    const bool sound = size > 0 && svs__load64((const char *)record.data + size) ==
                                       svs__hash(record.data, size, record_format);
    byte_reader reader = svs__reader((svs_span){record.data, sound ? size : 0});
    reader.failed = !sound;
    return reader;
}

svs_status svs__record_load(const svs_backend *backend, const char *name, svs_buffer *record,
                            svs_error *error) {
    svs_error failure;
    const svs_status status = svs__file_read(backend, name, record_size_limit, record, &failure);
    if (status != SVS_OK) record->size = 0;
    if (status == SVS_OK || status == SVS_ABSENT || status == SVS_TOO_LARGE) return SVS_OK;
    if (error) *error = failure;
    return status;
}

svs_status svs__record_store(const svs_backend *backend, const char *name, const svs_buffer *record,
                             svs_error *error) {
    return svs__file_replace(backend, name, svs__slot_sibling(name, ".tmp").text,
                             &(svs_span){record->data, record->size}, 1, error);
}

svs_status svs__tombstone_encode(const commit_lineage *buried, svs_buffer *record,
                                 svs_error *error) {
    byte_writer writer = svs__writer(record);
    svs__record_write_lineage(&writer, buried);
    return svs__record_finish(&writer, error);
}

svs_status svs__tombstone_decode(svs_span record, commit_lineage *buried,
                                 const svs_allocator *allocator, svs_error *error) {
    byte_reader reader = svs__record_reader(record);
    if (!svs__record_read_lineage(&reader, buried, allocator)) return svs__no_memory(error);
    if (reader.failed) buried->runs.count = 0;
    buried->head = (commit_id){};
    return SVS_OK;
}

svs_status svs__tombstone_load(const journal_options *options, const char *file,
                               commit_lineage *buried, svs_error *error) {
    svs_buffer record = {.allocator = options->allocator};
    const file_name name = svs__slot_sibling(file, TOMBSTONE_SUFFIX);
    svs_status status = svs__record_load(options->backend, name.text, &record, error);
    if (status == SVS_OK)
        status = svs__tombstone_decode((svs_span){record.data, record.size}, buried,
                                       &options->allocator, error);
    svs_buffer_free(&record);
    return status;
}

svs_status svs__note_deletion(const journal_options *options, const char *file,
                              const commit_lineage *lineage, svs_error *error) {
    // Sync writes a slot's state before any of the slot leaves the device.
    if (find_sync_state(options->backend, file, nullptr) == SVS_ABSENT) return SVS_OK;
    commit_lineage buried = {};
    svs_buffer record = {.allocator = options->allocator};
    const file_name name = svs__slot_sibling(file, TOMBSTONE_SUFFIX);
    svs_status status = svs__tombstone_load(options, file, &buried, error);
    if (status == SVS_OK && !svs__lineage_join(&buried, lineage, &options->allocator))
        status = svs__no_memory(error);
    if (status == SVS_OK) status = svs__tombstone_encode(&buried, &record, error);
    if (status == SVS_OK) status = svs__record_store(options->backend, name.text, &record, error);
    svs_buffer_free(&record);
    svs__lineage_free(&buried, &options->allocator);
    return status;
}
