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

static svs_status plan_whole_file(journal *j, file_plan *plan, rewrite_request request,
                                  svs_error *error) {
    request.packed = j->options.backend->replace;
    // History gives way before a save is refused for its size.
    for (;; request.recent /= 2) {
        svs__plan_clear(plan);
        request.layout = ++j->layouts;
        TRY(svs__plan_rewrite(plan, &request, error));
        if (would_load(j, plan)) return SVS_OK;
        if (request.recent == 1) break;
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

static svs_status append_or_rewrite(journal *j, write_job *job, svs_error *error) {
    file_plan *plan = &job->plan;
    // Staging has counted the new chunks, so this is the size that the files will be compared to.
    const bool is_compact = j->tail.header.length <= (2 * j->ledger.stored_size) + COMPACTION_SLACK;
    if (job->staged && is_compact && svs__open_for_append(j, job->files)) {
        TRY(svs__plan_append(plan, &j->tail, job->staged, job->merges ? job->lineage : nullptr,
                             error));
        if (would_load(j, plan)) {
            return svs__append_files(j, job->files, plan, &job->mirror_fault, error);
        }
    }
    svs__file_close(&job->files[SIDE_MAIN]);
    svs__file_close(&job->files[SIDE_MIRROR]);
    const rewrite_request request = {.recent = job->staged && j->keep > 1 ? j->keep - 1 : j->keep,
                                     .staged = job->staged,
                                     .ancestors = job->lineage};
    TRY(plan_whole_file(j, plan, request, error));
    return svs__replace_files(j, plan->parts.items, plan->parts.count, false, &job->mirror_fault,
                              job->report, error);
}

static svs_status write_files(journal *j, write_job *job, svs_error *error) {
    job->plan = (file_plan){.options = &j->options, .ledger = &j->ledger, .keep = j->keep};
    const svs_status status = append_or_rewrite(j, job, error);
    svs__file_close(&job->files[SIDE_MAIN]);
    svs__file_close(&job->files[SIDE_MIRROR]);
    // Planning numbers the chunks, so after any failure only a rewrite can be trusted.
    j->can_append = status == SVS_OK;
    if (status == SVS_OK) {
        j->tail = job->plan.tail;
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

// ---- Commits ------------------------------------------------------------------------------------

static uint32_t commit_flags(const journal *j, const journal_commit *commit) {
    const kept_generation *parent = svs__newest_generation(&j->ledger);
    // Choosing "new game" twice in a row must not make an empty game the backup.
    const bool has_progress = parent && (!parent->about.new_game || j->ledger.entries.count);
    return (commit->stable ? COMMIT_STABLE : 0) | (commit->new_game ? COMMIT_NEW_GAME : 0) |
           (commit->pin_parent ? COMMIT_PINS_PARENT : 0) |
           (commit->new_game && has_progress ? COMMIT_BACKS_UP_PARENT : 0);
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
    // Growing step by step would rehash a large commit's names and chunks many times over.
    if (!svs__map_reserve(&j->ledger.entries, commit->change_count) ||
        !svs__map_reserve(&j->ledger.chunks, commit->change_count)) {
        return svs__no_memory(error);
    }
    for (size_t i = 0; i < commit->change_count; i++) {
        const journal_entry *change = &commit->changes[i];
        TRY(svs__stage_change(&j->ledger, staged, (svs_span){change->name, strlen(change->name)},
                              change->chunks, change->chunk_count, error));
    }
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

typedef struct entry_collection {
    const svs_allocator *allocator;
    LIST_OF(journal_entry) entries;
} entry_collection;

static svs_status collect_entry(void *context, const journal_entry *entry, svs_error *error) {
    entry_collection *collection = context;
    return LIST_PUSH(collection->allocator, &collection->entries, *entry) ? SVS_OK
                                                                          : svs__no_memory(error);
}

svs_status svs__journal_adopt(journal *j, journal *from, uint64_t generation,
                              const commit_lineage *merge, int64_t time, svs_report *report,
                              svs_error *error) {
    const journal_generation *found;
    TRY(svs__journal_find(from, generation, &found, error));
    // The entries stay where they are until the commit has staged its own copies.
    entry_collection collection = {.allocator = &j->options.allocator};
    svs_status status = svs__journal_entries(from, generation, collect_entry, &collection, error);
    const journal_commit commit = {.changes = collection.entries.items,
                                   .change_count = collection.entries.count,
                                   .summary = found->summary,
                                   .time = time,
                                   .version = found->version,
                                   .stable = true,
                                   .clear = true,
                                   .merge = merge};
    if (status == SVS_OK) status = svs__journal_commit(j, &commit, report, error);
    svs__release(collection.allocator, collection.entries.items);
    return status;
}

svs_status svs__journal_pin(journal *j, uint64_t generation, bool pinned, svs_report *report,
                            svs_error *error) {
    TRY(svs__check_writable(j, true, error));
    const journal_generation *found;
    TRY(svs__journal_find(j, generation, &found, error));
    if (found->pinned == pinned) return SVS_OK;
    journal_generation *about = (journal_generation *)found;
    about->pinned = pinned;
    const svs_status status =
        write_files(j, &(write_job){.lineage = &j->lineage, .report = report}, error);
    if (status != SVS_OK) about->pinned = !pinned;
    svs__drop_unretained(&j->ledger, j->keep);
    return svs__in_file(status, j->sides[SIDE_MAIN].name.text, error);
}
