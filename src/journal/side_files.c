// The files beside a slot: conflicts, files kept aside, and what a crash left half written.
#include "journal/state.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static constexpr char conflict_mark[] = ".conflict-";
static constexpr char aside_mark[] = ".aside-";
static constexpr char resolved_mark[] = ".resolved-";

static file_name marked_name(const char *file, const char *mark, const void *bytes, size_t size) {
    char suffix[32];
    snprintf(suffix, sizeof suffix, "%s%016" PRIx64, mark, svs__hash(bytes, size, 0));
    return svs__slot_sibling(file, suffix);
}

static svs_status write_side_file(const journal_options *options, const file_name *name,
                                  svs_span bytes, svs_error *error) {
    return svs__file_replace(options->backend, name->text,
                             svs__slot_sibling(name->text, TEMPORARY_SUFFIX).text, &bytes, 1,
                             error);
}

svs_status svs__keep_file(const journal_options *options, const char *file,
                          const scanned_file *scan, bool as_conflict, svs_report *report,
                          svs_error *error) {
    const svs_span bytes = svs__chunk_bytes(scan->bytes);
    const file_name name =
        as_conflict ? marked_name(file, conflict_mark, &scan->lineage.head, sizeof(commit_id))
                    : marked_name(file, aside_mark, bytes.data, bytes.size);
    TRY(write_side_file(options, &name, bytes, error));
    if (as_conflict) {
        svs__report_note(report, SVS_NOTE_CONFLICT, file,
                         "another version of the slot, at generation %" PRIu64 ", is kept as %s",
                         scan->lineage.head.generation, name.text);
    } else {
        svs__report_note(report, SVS_NOTE_KEPT_ASIDE, file, "an unreadable file is kept as %s",
                         name.text);
    }
    return SVS_OK;
}

svs_status svs__slot_keep_conflict(const journal_options *options, const char *file,
                                   const journal *image, svs_error *error) {
    TRY(svs__check_slot_file(file, error));
    return svs__keep_file(options, file, &image->source, true, nullptr, error);
}

// The player may have picked the wrong side.
static svs_status keep_resolved(const journal *j, commit_id head, const svs_buffer *bytes,
                                svs_error *error) {
    const file_name name =
        marked_name(j->sides[SIDE_MAIN].name.text, resolved_mark, &head, sizeof head);
    return write_side_file(&j->options, &name, (svs_span){bytes->data, bytes->size}, error);
}

svs_status svs__keep_own_side(journal *j, svs_error *error) {
    svs_buffer image = {.allocator = j->options.allocator};
    svs_status status = svs__journal_image(j, &image, error);
    if (status == SVS_OK) status = keep_resolved(j, j->lineage.head, &image, error);
    svs_buffer_free(&image);
    return status;
}

// ---- Finding them -------------------------------------------------------------------------------

typedef struct side_search {
    const svs_allocator *allocator;
    const char *file;
    found_side_files *found;
    svs_error *error;
} side_search;

// What follows `mark` and a hash, or null.
static const char *after_marked_hash(const char *suffix, const char *mark) {
    if (strncmp(suffix, mark, strlen(mark)) != 0) return nullptr;
    suffix += strlen(mark);
    return strspn(suffix, "0123456789abcdef") == 16 ? suffix + 16 : nullptr;
}

static svs_status consider_side_file(void *context, const char *name) {
    const side_search *search = context;
    const size_t size = strlen(search->file);
    if (strncmp(name, search->file, size) != 0) return SVS_OK;
    static const char *const marks[] = {[SIDE_FILE_ASIDE] = aside_mark,
                                        [SIDE_FILE_CONFLICT] = conflict_mark,
                                        [SIDE_FILE_RESOLVED] = resolved_mark};
    found_side_file file = {.name = svs__slot_sibling(name, "")};
    const char *marked = nullptr;
    for (size_t i = 0; !marked && i < COUNT_OF(marks); i++) {
        marked = after_marked_hash(name + size, marks[i]);
        file.kind = (side_kind)i;
    }
    if (strcmp(marked ? marked : name + size, TEMPORARY_SUFFIX) == 0) {
        file.kind = SIDE_FILE_LEFTOVER;
    } else if (!marked || *marked) {
        return SVS_OK;
    }
    return LIST_PUSH(search->allocator, search->found, file) ? SVS_OK
                                                             : svs__no_memory(search->error);
}

static int compare_side_files(const void *a, const void *b) {
    return strcmp(((const found_side_file *)a)->name.text, ((const found_side_file *)b)->name.text);
}

svs_status svs__find_side_files(const journal_options *options, const char *file,
                                found_side_files *found, svs_error *error) {
    side_search search = {&options->allocator, file, found, error};
    TRY(options->backend->list(options->backend->context, consider_side_file, &search, error));
    if (found->count) qsort(found->items, found->count, sizeof *found->items, compare_side_files);
    return SVS_OK;
}

// ---- Which conflicts still count ----------------------------------------------------------------

static svs_status read_conflict(const journal *j, found_side_file *file, commit_lineage *lineage,
                                svs_error *error) {
    scanned_file scan = {};
    const svs_status status =
        svs__scan_file(&j->options, file->name.text, j->options.limits.bytes, &scan, error);
    // One that is damaged through and through can never be resolved.
    if (!scan.commits.count && scan.state != SCAN_REFUSED) file->kind = SIDE_FILE_ASIDE;
    *lineage = scan.lineage;
    scan.lineage = (commit_lineage){};
    svs__scan_free(&scan, &j->options.allocator);
    return status;
}

static side_kind judge_conflict(const journal *j, const commit_lineage *all, size_t count,
                                commit_id head) {
    if (j->ledger.generations.count && svs__lineage_includes(&j->lineage, head)) {
        return svs__same_commit(head, j->lineage.head) ? SIDE_FILE_SUPERSEDED : SIDE_FILE_SETTLED;
    }
    for (size_t i = 0; i < count; i++) {
        if (all[i].head.generation > head.generation && svs__lineage_includes(&all[i], head)) {
            return SIDE_FILE_SUPERSEDED;
        }
    }
    return SIDE_FILE_CONFLICT;
}

static svs_status survey_side_files(const journal *j, found_side_files *found, svs_error *error) {
    const svs_allocator *allocator = &j->options.allocator;
    TRY(svs__find_side_files(&j->options, j->sides[SIDE_MAIN].name.text, found, error));
    if (found->count == 0) return SVS_OK;
    commit_lineage *lineages = svs__allocate_zeroed(allocator, found->count, sizeof *lineages);
    if (!lineages) return svs__no_memory(error);
    svs_status status = SVS_OK;
    for (size_t i = 0; i < found->count && status == SVS_OK; i++) {
        if (found->items[i].kind != SIDE_FILE_CONFLICT) continue;
        status = read_conflict(j, &found->items[i], &lineages[i], error);
    }
    for (size_t i = 0; i < found->count && status == SVS_OK; i++) {
        found_side_file *file = &found->items[i];
        file->head = lineages[i].head;
        if (file->head.generation)
            file->kind = judge_conflict(j, lineages, found->count, file->head);
    }
    for (size_t i = 0; i < found->count; i++) svs__lineage_free(&lineages[i], allocator);
    svs__release(allocator, lineages);
    return status;
}

static bool is_removable(side_kind kind) { return kind >= SIDE_FILE_SETTLED; }

svs_status svs__journal_side_files(journal *j, journal_side_files *files, svs_error *error) {
    const svs_allocator *allocator = &j->options.allocator;
    if (j->mirror_conflicts &&
        !LIST_PUSH(allocator, files, (journal_side_file){j->sides[SIDE_MIRROR].name, true})) {
        return svs__no_memory(error);
    }
    found_side_files found = {};
    svs_status status = survey_side_files(j, &found, error);
    for (size_t i = 0; i < found.count && status == SVS_OK; i++) {
        const found_side_file *file = &found.items[i];
        if (is_removable(file->kind)) {
            j->has_leftovers = true;
        } else if (file->kind != SIDE_FILE_RESOLVED &&
                   !LIST_PUSH(allocator, files,
                              (journal_side_file){file->name, file->kind == SIDE_FILE_CONFLICT})) {
            status = svs__no_memory(error);
        }
    }
    svs__release(allocator, found.items);
    return status;
}

svs_status svs__report_conflicts(journal *j, svs_report *report, svs_error *error) {
    journal_side_files files = {};
    svs_error fault;
    const svs_status status = svs__journal_side_files(j, &files, &fault);
    for (size_t i = 0; i < files.count; i++) {
        if (!files.items[i].conflict) continue;
        svs__report_note(report, SVS_NOTE_CONFLICT, j->sides[SIDE_MAIN].name.text,
                         "%s holds another version of this slot, which is kept until the conflict "
                         "is resolved",
                         files.items[i].file.text);
    }
    svs__release(&j->options.allocator, files.items);
    if (status == SVS_NO_MEMORY) return svs__no_memory(error);
    // A folder that cannot be listed is no reason to withhold the save.
    if (status != SVS_OK) {
        svs__add_cause(status, &fault, ", so conflicts may have gone unnoticed");
        svs__report_error(report, SVS_NOTE_WARNING, &fault);
    }
    return SVS_OK;
}

static svs_status retire_side_file(const journal *j, const found_side_file *file) {
    if (file->kind == SIDE_FILE_SETTLED) {
        svs_buffer bytes = {.allocator = j->options.allocator};
        svs_status status = svs__file_read(j->options.backend, file->name.text,
                                           j->options.limits.bytes, &bytes, nullptr);
        if (status == SVS_OK) status = keep_resolved(j, file->head, &bytes, nullptr);
        svs_buffer_free(&bytes);
        TRY(status);
    }
    return svs__file_remove(j->options.backend, file->name.text, nullptr);
}

void svs__sweep(journal *j) {
    // Until both files have the commit that settles a conflict, one mishap could undo it.
    if (!j->has_leftovers || j->unchecked || (j->ledger.generations.count && !j->in_step)) return;
    found_side_files found = {};
    const bool listed = survey_side_files(j, &found, nullptr) == SVS_OK;
    j->has_leftovers = !listed;
    for (size_t i = 0; listed && i < found.count; i++) {
        if (is_removable(found.items[i].kind) && retire_side_file(j, &found.items[i]) != SVS_OK) {
            j->has_leftovers = true;
        }
    }
    svs__release(&j->options.allocator, found.items);
}
