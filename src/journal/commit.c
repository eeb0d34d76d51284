// New generations: what a commit holds, and whether it is appended or the files are rewritten.
#include "journal/state.h"

#include "base/error.h"
#include "base/report.h"
#include "journal/chunk_storage.h"

#include <inttypes.h>

enum { RUN_PREFIX_SIZE = 12, COMPACTION_SLACK = 64 * 1024, MOST_SUMMARY_SIZE = 1 << 28 };

bool svs__is_own_commit(const journal *j, commit_id id) {
    return memcmp(id.run, j->run.run, RUN_PREFIX_SIZE) == 0;
}

// The failed commit may be on the disk, so its id must never name different contents.
static void start_new_run(journal *j) {
    uint8_t *counter = j->run.run + RUN_PREFIX_SIZE;
    svs__store32(counter, svs__load32(counter) + 1);
}

static bool add_runs(commit_lineage *to, const commit_lineage *from,
                     const svs_allocator *allocator) {
    for (size_t i = 0; i < from->runs.count; i++) {
        const commit_id id = from->runs.items[i];
        if (!svs__lineage_add(to, id, allocator)) return false;
        if (id.generation > to->head.generation) to->head.generation = id.generation;
    }
    return true;
}

svs_status svs__next_lineage(const journal *j, const commit_lineage *merge, commit_lineage *next,
                             svs_error *error) {
    const svs_allocator *allocator = &j->options.allocator;
    const size_t count = j->lineage.runs.count;
    if (!LIST_RESERVE(allocator, &next->runs, count + 1)) return svs__no_memory(error);
    if (count) memcpy(next->runs.items, j->lineage.runs.items, count * sizeof(commit_id));
    next->runs.count = count;
    next->head = j->run;
    next->head.generation = j->lineage.head.generation;
    if (merge && !add_runs(next, merge, allocator)) return svs__no_memory(error);
    if (next->head.generation++ >= INT64_MAX) {
        return svs_fail(error, SVS_TOO_LARGE, "the slot has run out of generation numbers");
    }
    return svs__lineage_add(next, next->head, allocator) ? SVS_OK : svs__no_memory(error);
}

// ---- Writing ------------------------------------------------------------------------------------

static bool would_load(const journal *j, const file_plan *plan) {
    return plan->end <= j->options.limits.bytes &&
           plan->tail.chunk_count <= j->ledger.limit / sizeof(journal_chunk);
}

static svs_status plan_whole_file(journal *j, file_plan *plan, rewrite_request *request,
                                  svs_error *error) {
    request->packed = j->options.backend->replace;
    // History gives way before a save is refused for its size.
    for (;; request->recent /= 2) {
        svs__plan_clear(plan);
        request->layout = ++j->layouts;
        TRY(svs__plan_rewrite(plan, request, error));
        if (would_load(j, plan)) return SVS_OK;
        if (request->recent == 1) break;
    }
    return svs_fail(error, SVS_TOO_LARGE,
                    "with the generations that it must keep the file would have %" PRIu64
                    " bytes, and the limit is %" PRIu64 "; raise limits.bytes",
                    plan->end, j->options.limits.bytes);
}

typedef struct write_job {
    const staged_commit *staged; ///< Null to rewrite the files as they are.
    const commit_lineage *lineage;
    bool merges;
    svs_report *report;
    file_plan plan;
    open_file files[2];
    svs_error mirror_fault;
} write_job;

// A failed rewrite may have reached the .sav all the same, and a good one may have missed the
// mirror.
static void settle_blobs(const file_plan *plan, bool written) {
    for (size_t i = 0; i < plan->blobs.count; i++) {
        blob_places *places = plan->blobs.items[i]->places;
        places->other = written ? places->current : places->planned;
        if (written) *places = (blob_places){.current = places->planned, .other = places->other};
    }
}

static svs_status replace_with_plan(journal *j, write_job *job, rewrite_request *request,
                                    svs_error *error) {
    TRY(plan_whole_file(j, &job->plan, request, error));
    const svs_status status =
        svs__replace_files(j, &job->plan, false, &job->mirror_fault, job->report, error);
    if (status != SVS_DAMAGED) settle_blobs(&job->plan, status == SVS_OK);
    return status;
}

static svs_status rewrite(journal *j, write_job *job, svs_error *error) {
    rewrite_request request = {.recent = job->staged && j->keep > 1 ? j->keep - 1 : j->keep,
                               .staged = job->staged,
                               .ancestors = job->lineage};
    svs_error fault;
    svs_status status = replace_with_plan(j, job, &request, &fault);
    // History that is damaged must never stand in the way of a save.
    for (size_t tries = j->ledger.generations.count; status == SVS_DAMAGED && tries; tries--) {
        status = svs__locate_blobs(j, &job->plan, &fault);
        const size_t lost = svs__drop_lost(&j->ledger);
        if (lost) {
            svs__report_note(
                job->report, SVS_NOTE_WARNING, j->sides[SIDE_MAIN].name.text,
                "%zu earlier generations are damaged in both files, and no longer kept", lost);
        }
        if (status == SVS_OK) status = replace_with_plan(j, job, &request, &fault);
    }
    // What the new files leave out could not be read back.
    if (status == SVS_OK) svs__drop_unretained(&j->ledger, (uint32_t)request.recent);
    if (status != SVS_OK && error) *error = fault;
    return status;
}

static svs_status append_or_rewrite(journal *j, write_job *job, svs_error *error) {
    file_plan *plan = &job->plan;
    // Staging has counted the new chunks, so this is the size that the files will be compared to.
    const bool is_compact =
        j->tail.header.length <=
        (2 * (j->ledger.stored_size + j->ledger.chunks.stored_size)) + COMPACTION_SLACK;
    if (job->staged && is_compact && svs__open_for_append(j, job->files)) {
        TRY(svs__plan_append(plan, &j->tail, job->staged, job->merges ? job->lineage : nullptr,
                             error));
        if (would_load(j, plan)) {
            TRY(svs__append_files(j, job->files, plan, &job->mirror_fault, error));
            settle_blobs(plan, true);
            return SVS_OK;
        }
    }
    svs__file_close(&job->files[SIDE_MAIN]);
    svs__file_close(&job->files[SIDE_MIRROR]);
    return rewrite(j, job, error);
}

static svs_status write_files(journal *j, write_job *job, svs_error *error) {
    job->plan = (file_plan){.options = &j->options, .ledger = &j->ledger, .keep = j->keep};
    svs__check_unread(j);
    const svs_status status = append_or_rewrite(j, job, error);
    svs__file_close(&job->files[SIDE_MAIN]);
    svs__file_close(&job->files[SIDE_MIRROR]);
    // Planning numbers the chunks, so after any failure only a rewrite can be trusted.
    j->can_append = status == SVS_OK;
    if (status == SVS_OK) {
        j->tail = job->plan.tail;
        j->ledger.chunks.may_evict = j->options.history_on_disk && !j->options.backend->replace;
        svs__scan_free(&j->source, &j->options.allocator);
    } else {
        start_new_run(j);
    }
    svs__plan_clear(&job->plan);
    if (status == SVS_OK && job->mirror_fault.status != SVS_OK) {
        svs__add_cause(job->mirror_fault.status, &job->mirror_fault,
                       ". The game was saved, but in one file only");
        svs__report_error(job->report, SVS_NOTE_NOT_MIRRORED, &job->mirror_fault);
    }
    return status;
}

svs_status svs__rewrite_files(journal *j, svs_error *mirror_fault, svs_report *report,
                              svs_error *error) {
    write_job job = {.lineage = &j->lineage, .report = report};
    const svs_status status = write_files(j, &job, error);
    *mirror_fault = job.mirror_fault;
    return status;
}

// ---- Commits ------------------------------------------------------------------------------------

static uint32_t commit_flags(const journal *j, const journal_commit *commit) {
    const kept_generation *parent = svs__newest_generation(&j->ledger);
    // Choosing "new game" twice in a row must not make an empty game the backup.
    const bool has_progress = parent && (!parent->about.new_game || j->ledger.entries.count);
    return (commit->stable ? COMMIT_STABLE : 0) | (commit->new_game ? COMMIT_NEW_GAME : 0) |
           (commit->pin_parent ? COMMIT_PINS_PARENT : 0) |
           (commit->new_game && has_progress ? COMMIT_BACKS_UP_PARENT : 0);
}

typedef LIST_OF(held_chunk *) held_list;

static svs_status stage_entry(slot_ledger *ledger, staged_commit *staged,
                              const journal_entry *change, held_list *scratch, svs_error *error) {
    if (change->chunk_count > scratch->capacity &&
        !LIST_RESERVE(ledger->allocator, scratch, change->chunk_count)) {
        return svs__no_memory(error);
    }
    held_chunk **held = scratch->items;
    size_t count = 0;
    while (count < change->chunk_count &&
           (held[count] = svs__use_chunk(&ledger->chunks, change->chunks[count])))
        count++;
    const svs_span name = {change->name, strlen(change->name)};
    const svs_status status = count == change->chunk_count
                                  ? svs__stage_change(ledger, staged, name, held, count, error)
                                  : svs__no_memory(error);
    while (count) svs__end_use(&ledger->chunks, held[--count]);
    return status;
}

static svs_status stage_commit(journal *j, const journal_commit *commit, commit_id id,
                               staged_commit *staged, svs_error *error) {
    if (commit->summary.size > MOST_SUMMARY_SIZE) {
        return svs_fail(error, SVS_TOO_LARGE, "a summary may have at most %d bytes",
                        MOST_SUMMARY_SIZE);
    }
    const commit_header header = {.features = j->options.encryption.key ? FEATURE_ENCRYPTED : 0,
                                  .flags = commit_flags(j, commit),
                                  .id = id,
                                  .parent = j->lineage.head,
                                  .time = commit->time,
                                  .version = commit->version};
    TRY(svs__stage_start(&j->ledger, staged, &header, commit->summary, error));
    // Growing step by step would rehash a large commit's names many times over.
    if (!svs__map_reserve(&j->ledger.entries, commit->change_count)) return svs__no_memory(error);
    held_list scratch = {};
    svs_status status = SVS_OK;
    for (size_t i = 0; i < commit->change_count && status == SVS_OK; i++) {
        status = stage_entry(&j->ledger, staged, &commit->changes[i], &scratch, error);
    }
    svs__release(&j->options.allocator, (void *)scratch.items);
    TRY(status);
    if (!commit->clear && !commit->new_game) return SVS_OK;
    return svs__stage_removal_of_others(&j->ledger, staged, error);
}

svs_status svs__journal_commit(journal *j, const journal_commit *commit, svs_report *report,
                               svs_error *error) {
    TRY(svs__check_writable(j, true, error));
    commit_lineage next = {};
    staged_commit staged = {};
    write_job job = {
        .staged = &staged, .lineage = &next, .merges = commit->merge, .report = report};
    svs_status status = svs__next_lineage(j, commit->merge, &next, error);
    if (status == SVS_OK) status = stage_commit(j, commit, next.head, &staged, error);
    if (status == SVS_OK && commit->merge && staged.change_count && j->ledger.generations.count) {
        status = svs__keep_own_side(j, error);
    }
    if (status == SVS_OK) status = write_files(j, &job, error);
    if (status != SVS_OK) {
        svs__stage_discard(&j->ledger, &staged);
        svs__lineage_free(&next, &j->options.allocator);
        return svs__in_file(status, j->sides[SIDE_MAIN].name.text, error);
    }
    svs__stage_apply(&j->ledger, &staged, j->keep);
    svs__lineage_free(&j->lineage, &j->options.allocator);
    j->lineage = next;
    if (commit->merge) j->has_leftovers = true;
    svs__sweep(j);
    return SVS_OK;
}

svs_status svs__journal_adopt(journal *j, journal *from, uint64_t generation,
                              const commit_lineage *merge, int64_t time, svs_report *report,
                              svs_error *error) {
    const journal_generation *found;
    TRY(svs__journal_find(from, generation, &found, error));
    // The entries stay where they are until the commit has staged its own copies.
    entry_listing listing = {};
    svs_status status = svs__list_entries(from, generation, &listing, error);
    const journal_commit commit = {.changes = listing.entries,
                                   .change_count = listing.count,
                                   .summary = found->summary,
                                   .time = time,
                                   .version = found->version,
                                   .stable = true,
                                   .clear = true,
                                   .merge = merge};
    if (status == SVS_OK) status = svs__journal_commit(j, &commit, report, error);
    svs__release(&from->options.allocator, listing.entries);
    return status;
}

svs_status svs__journal_pin(journal *j, uint64_t generation, bool pinned, svs_report *report,
                            svs_error *error) {
    TRY(svs__check_writable(j, true, error));
    const journal_generation *found;
    TRY(svs__journal_find(j, generation, &found, error));
    if (found->pinned == pinned) return SVS_OK;
    generation = found->id.generation;
    ((journal_generation *)found)->pinned = pinned;
    const svs_status status = svs__rewrite_files(j, &(svs_error){}, report, error);
    // Rewriting can drop generations, so this one may have moved.
    if (status != SVS_OK && svs__journal_find(j, generation, &found, nullptr) == SVS_OK) {
        ((journal_generation *)found)->pinned = !pinned;
    }
    return svs__in_file(status, j->sides[SIDE_MAIN].name.text, error);
}
