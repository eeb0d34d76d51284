// Looking at a slot without its lock: the summary for a menu, and a check of both files.
#include "journal/state.h"

#include "base/budget.h"
#include "base/error.h"

#include <inttypes.h>

// ---- Summaries ----------------------------------------------------------------------------------

svs_status svs__open_with_header(const svs_backend *backend, const char *name, open_file *file,
                                 slot_header *header) {
    TRY(svs__file_open(backend, name, SVS_OPEN_READ, file, nullptr));
    if (file->info.size < sizeof *header) return SVS_DAMAGED;
    TRY(svs__file_read_at(file, 0, header, sizeof *header, nullptr));
    TRY(svs__check_slot_header(header));
    const bool fits = header->length == file->info.size && header->head_offset < header->length &&
                      header->length - header->head_offset >= sizeof(commit_header);
    return fits ? SVS_OK : SVS_DAMAGED;
}

// The mirror's header is written once the .sav is durable, so if they agree no save is under way.
static bool mirror_agrees(const svs_backend *backend, const char *file, const slot_header *header) {
    open_file mirror;
    slot_header other;
    const svs_status status = svs__open_with_header(
        backend, svs__slot_sibling(file, MIRROR_SUFFIX).text, &mirror, &other);
    svs__file_close(&mirror);
    return status == SVS_ABSENT || (status == SVS_OK && other.checksum == header->checksum);
}

static svs_status read_head_summary(const journal_options *options, const open_file *file,
                                    const slot_header *header, journal_generation *newest,
                                    svs_buffer *storage) {
    stored_commit head = {.offset = header->head_offset};
    TRY(svs__file_read_at(file, head.offset, &head.header, sizeof head.header, nullptr));
    TRY(svs__check_commit_header(&head.header, header->length - head.offset));
    if (head.header.checksum != header->head_checksum) return SVS_DAMAGED;
    const svs_key *key;
    TRY(svs__choose_key(options, &head.header, &key, nullptr));
    load_budget budget = svs__budget(&options->limits);
    TRY(svs__charge_bytes(&budget, header->length, nullptr));

    const size_t size = (size_t)svs__body_offset(&head.header);
    uint8_t *front = svs__allocate(&options->allocator, size);
    if (!front) return SVS_NO_MEMORY;
    head.start = front;
    svs_status status = svs__file_read_at(file, head.offset, front, size, nullptr);
    if (status == SVS_OK) {
        status = svs__front_is_whole(&head) ? svs__read_summary(&head, key, storage, nullptr)
                                            : SVS_DAMAGED;
    }
    svs__release(&options->allocator, front);
    *newest = svs__describe_commit(&head.header);
    return status;
}

static svs_status summary_by_opening(const journal_options *options, const char *file,
                                     journal_generation *newest, svs_buffer *storage,
                                     svs_error *error) {
    journal *j;
    TRY(svs__journal_open(options, file, JOURNAL_READ, nullptr, &j, error));
    *newest = *svs__journal_history(j, 0);
    byte_writer writer = svs__writer(storage);
    svs__write(&writer, newest->summary.data, newest->summary.size);
    svs__journal_close(j);
    return svs__writer_finish(&writer, error);
}

svs_status svs__slot_summary(const journal_options *options, const char *file,
                             journal_generation *newest, svs_buffer *storage, svs_error *error) {
    TRY(svs__check_slot_file(file, error));
    open_file handle;
    slot_header header;
    const bool done = svs__open_with_header(options->backend, file, &handle, &header) == SVS_OK &&
                      mirror_agrees(options->backend, file, &header) &&
                      read_head_summary(options, &handle, &header, newest, storage) == SVS_OK;
    svs__file_close(&handle);
    if (!done) TRY(summary_by_opening(options, file, newest, storage, error));
    newest->summary = (svs_span){storage->data, storage->size};
    return SVS_OK;
}

// ---- Verifying ----------------------------------------------------------------------------------

static svs_status ignore_entry(void *, const journal_entry *, svs_error *) { return SVS_OK; }

// Gives the open file if it is sound.
static journal *verify_file(const journal_options *options, file_verdict *verdict) {
    svs_file_info info = {};
    journal *j = nullptr;
    svs_error *fault = &verdict->fault;
    svs_status status = svs__file_info(options->backend, verdict->file.text, &info, fault);
    if (status == SVS_ABSENT) svs_fail(fault, status, "the file is missing");
    verdict->size = info.size;
    if (status == SVS_OK) {
        status =
            svs__journal_open(options, verdict->file.text, JOURNAL_READ_SINGLE, nullptr, &j, fault);
    }
    if (status == SVS_OK) {
        verdict->generation = j->lineage.head.generation;
        *fault = j->source.fault;
        status = fault->status;
    }
    // Listing the entries unpacks their chunks.
    for (size_t i = 0; status == SVS_OK && !j->without_key && i < j->ledger.generations.count;
         i++) {
        status = svs__journal_entries(j, svs__journal_history(j, i)->id.generation, ignore_entry,
                                      nullptr, fault);
    }
    if (status == SVS_OK) return j;
    svs__in_file(status, verdict->file.text, fault);
    svs__journal_close(j);
    return nullptr;
}

svs_status svs__slot_verify(const journal_options *options, const char *file,
                            file_verdict verdicts[2], svs_error *error) {
    file_verdict *of_main = &verdicts[SIDE_MAIN];
    file_verdict *of_mirror = &verdicts[SIDE_MIRROR];
    *of_main = (file_verdict){.file = svs__slot_sibling(file, "")};
    *of_mirror = (file_verdict){.file = svs__slot_sibling(file, MIRROR_SUFFIX)};
    TRY(svs__check_slot_file(file, error));
    commit_id heads[2] = {};
    for (size_t i = 0; i < 2; i++) {
        journal *j = verify_file(options, &verdicts[i]);
        if (j) heads[i] = j->lineage.head;
        svs__journal_close(j);
    }
    if (heads[0].generation && heads[1].generation && !svs__same_commit(heads[0], heads[1])) {
        svs_fail(&of_mirror->fault, SVS_CONFLICT,
                 "the mirror holds another save (generation %" PRIu64 ") than %s (%" PRIu64 ")",
                 of_mirror->generation, file, of_main->generation);
        svs__in_file(SVS_CONFLICT, of_mirror->file.text, &of_mirror->fault);
    }
    const svs_error *first = of_main->fault.status != SVS_OK ? &of_main->fault : &of_mirror->fault;
    if (error && first->status != SVS_OK) *error = *first;
    return first->status;
}
