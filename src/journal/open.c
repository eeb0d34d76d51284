// Opening a slot: which of its two files to believe.
#include "journal/state.h"

#include "base/budget.h"
#include "base/error.h"
#include "base/report.h"
#include "journal/synced.h"

#include <inttypes.h>

enum { LEAST_SKIMMED_SIZE = 128 * 1024 }; // A smaller file is as quickly checked in full.

typedef struct slot_survey {
    scanned_file files[2];
    bool identical; ///< The .sav is intact and the mirror has the same bytes, so is not scanned.
} slot_survey;

static bool is_writer(const journal *j) { return j->mode >= JOURNAL_WRITE; }

static svs_status create_journal(const journal_options *options, const char *file,
                                 journal_mode mode, journal **created, svs_error *error) {
    if (options->keep > MOST_KEEP) {
        return svs_fail(error, SVS_MISUSE, "a slot can keep up to %d recent generations, not %u",
                        MOST_KEEP, (unsigned)options->keep);
    }
    journal *j = svs__allocate_zeroed(&options->allocator, 1, sizeof *j);
    if (!j) return svs__no_memory(error);
    j->options = *options;
    j->options.limits = svs__budget(&options->limits).limits;
    j->mode = mode;
    j->keep = options->keep ? options->keep : DEFAULT_KEEP;
    j->ledger = svs__ledger(&j->options.allocator, j->options.limits.bytes);
    j->sides[SIDE_MAIN].name = svs__slot_sibling(file, "");
    j->sides[SIDE_MIRROR].name = svs__slot_sibling(file, MIRROR_SUFFIX);
    *created = j;
    return SVS_OK;
}

void svs__journal_close(journal *j) {
    if (!j) return;
    const svs_allocator allocator = j->options.allocator;
    if (j->locked) j->options.backend->unlock(j->options.backend->context, j->lock);
    svs__ledger_free(&j->ledger);
    svs__lineage_free(&j->lineage, &allocator);
    svs__scan_free(&j->source, &allocator);
    svs__release(&allocator, j);
}

static svs_status fail_as(const svs_error *fault, svs_error *error) {
    if (error) *error = *fault;
    return fault->status;
}

// ---- Choosing a file ----------------------------------------------------------------------------

static svs_status scan_side(journal *j, slot_survey *survey, slot_side side, svs_error *error) {
    return svs__scan_file(&j->options, j->sides[side].name.text, j->options.limits.bytes,
                          &survey->files[side], error);
}

static svs_status survey_files(journal *j, slot_survey *survey, svs_error *error) {
    TRY(scan_side(j, survey, SIDE_MAIN, error));
    if (j->mode == JOURNAL_READ_SINGLE) return SVS_OK;
    const scanned_file *main_file = &survey->files[SIDE_MAIN];
    // A reader repairs nothing, so all it needs to know is that the mirror is no other version.
    const size_t compared = is_writer(j) ? SIZE_MAX : sizeof(slot_header);
    survey->identical = main_file->state == SCAN_INTACT &&
                        svs__file_equals(&j->options, j->sides[SIDE_MIRROR].name.text, main_file,
                                         compared, &survey->files[SIDE_MIRROR].info);
    return survey->identical ? SVS_OK : scan_side(j, survey, SIDE_MIRROR, error);
}

// An intact .sav wins even over a later mirror: it is what a cloud client or the player put there.
static slot_side preferred_side(const slot_survey *survey) {
    const scanned_file *main_file = &survey->files[SIDE_MAIN];
    const scanned_file *mirror = &survey->files[SIDE_MIRROR];
    if (main_file->state == SCAN_INTACT) return SIDE_MAIN;
    const uint64_t ours = main_file->lineage.head.generation;
    const uint64_t theirs = mirror->lineage.head.generation;
    return theirs > ours || (theirs == ours && mirror->state == SCAN_INTACT);
}

static svs_status nothing_loads(const journal *j, const slot_survey *survey, svs_error *error) {
    const scanned_file *main_file = &survey->files[SIDE_MAIN];
    const scanned_file *mirror = &survey->files[SIDE_MIRROR];
    if (main_file->state == SCAN_REFUSED) return fail_as(&main_file->fault, error);
    if (mirror->state == SCAN_REFUSED) return fail_as(&mirror->fault, error);
    if (main_file->state == SCAN_ABSENT && mirror->state == SCAN_ABSENT) {
        return svs_fail(error, SVS_ABSENT, "there is no such save");
    }
    if (j->mode == JOURNAL_READ_SINGLE) return fail_as(&main_file->fault, error);
    return svs_fail(error, SVS_DAMAGED,
                    "%s, and the mirror cannot stand in (%s). Neither was changed; put back a "
                    "backup, or start a new game, which keeps them aside",
                    main_file->fault.cause,
                    survey->identical ? "it is the same" : mirror->fault.cause);
}

static svs_status load_best_file(journal *j, slot_survey *survey, svs_error *error) {
    for (size_t i = 0; i < 2; i++) {
        const svs_error *fault = &survey->files[i].fault;
        if (fault->status == SVS_NEWER || (i == SIDE_MAIN && fault->status == SVS_TOO_LARGE)) {
            return fail_as(fault, error);
        }
    }
    const slot_side preferred = preferred_side(survey);
    for (size_t i = 0; i < 2; i++) {
        j->source_side = i ? !preferred : preferred;
        scanned_file *file = &survey->files[j->source_side];
        if (!file->commits.count) continue;
        svs_error fault;
        const svs_status status = svs__journal_load(j, file, &fault);
        if (status == SVS_OK) return SVS_OK;
        svs__in_file(status, j->sides[j->source_side].name.text, &fault);
        if (status != SVS_DAMAGED) return fail_as(&fault, error);
        j->sides[j->source_side].rejected = true;
        file->state = SCAN_DAMAGED;
        file->fault = fault;
    }
    return nothing_loads(j, survey, error);
}

// The mirror's header is written once the .sav is durable, so where they agree no crash has torn
// the .sav. Whatever is shown is verified all the same.
static bool skim_main(journal *j, slot_survey *survey) {
    const svs_backend *backend = j->options.backend;
    open_file files[2] = {};
    slot_header headers[2];
    const bool skimmed =
        svs__open_with_header(backend, j->sides[SIDE_MAIN].name.text, &files[0], &headers[0]) ==
            SVS_OK &&
        headers[0].length >= LEAST_SKIMMED_SIZE && headers[0].length <= j->options.limits.bytes &&
        svs__open_with_header(backend, j->sides[SIDE_MIRROR].name.text, &files[1], &headers[1]) ==
            SVS_OK &&
        headers[0].checksum == headers[1].checksum &&
        svs__skim_file(&files[0], &headers[0], &j->options.allocator, &survey->files[SIDE_MAIN]);
    survey->files[SIDE_MIRROR].info = files[1].info;
    svs__file_close(&files[0]);
    svs__file_close(&files[1]);
    return skimmed;
}

// Reads only what the newest generation needs. At anything unusual it leaves the journal as it was,
// for the full survey to judge.
static bool load_newest_only(journal *j, slot_survey *survey) {
    if (!j->options.history_on_disk || j->options.backend->replace) return false;
    version_list newest = {};
    const bool loaded =
        skim_main(j, survey) &&
        svs__journal_load(j, &survey->files[SIDE_MAIN], nullptr) == SVS_OK && j->can_append &&
        !j->without_key &&
        svs__list_versions(&j->ledger, j->lineage.head.generation, INT64_MAX, &newest) &&
        svs__fetch_blobs(j, &newest, true, nullptr) == SVS_OK;
    svs__release(&j->options.allocator, (void *)newest.items);
    survey->identical = loaded;
    j->unchecked = loaded && is_writer(j);
    if (loaded) return true;
    svs__journal_unload(j);
    svs__scan_free(&survey->files[SIDE_MAIN], &j->options.allocator);
    return false;
}

// ---- After the choice ---------------------------------------------------------------------------

static void report_recovery(const journal *j, const slot_survey *survey, svs_report *report) {
    const size_t sides = j->mode == JOURNAL_READ_SINGLE || survey->identical ? 1 : 2;
    for (size_t i = 0; i < sides; i++) {
        if (survey->files[i].state == SCAN_INTACT) continue;
        // A .sav that travels alone is complete; repair notes that it made a mirror.
        if (survey->files[i].state == SCAN_ABSENT && j->main_is_sound) continue;
        svs_error note = survey->files[i].fault;
        svs__add_cause(note.status, &note, "; generation %" PRIu64 " was loaded from %s",
                       j->lineage.head.generation, j->sides[j->source_side].name.text);
        svs__report_error(report, SVS_NOTE_RECOVERED, &note);
    }
}

// A reader has no lock, so files that differ may just have been read on either side of a save.
static bool met_a_writer(const journal *j, const slot_survey *survey) {
    const svs_file_info *then = &survey->files[SIDE_MAIN].info;
    svs_file_info now;
    return j->mode == JOURNAL_READ && !survey->identical &&
           svs__file_info(j->options.backend, j->sides[SIDE_MAIN].name.text, &now, nullptr) ==
               SVS_OK &&
           (now.size != then->size || now.token != then->token);
}

static void remember_files(journal *j, slot_survey *survey, svs_report *report) {
    scanned_file *mirror = &survey->files[SIDE_MIRROR];
    j->main_is_sound = survey->files[SIDE_MAIN].state == SCAN_INTACT;
    j->in_step = survey->identical;
    if (!met_a_writer(j, survey)) {
        j->mirror_conflicts = j->source_side == SIDE_MAIN && !j->sides[SIDE_MIRROR].rejected &&
                              !svs__lineage_includes(&j->lineage, mirror->promised);
        report_recovery(j, survey, report);
    }
    for (size_t i = 0; i < 2; i++) {
        const scanned_file *file = &survey->files[i];
        side_state *side = &j->sides[i];
        side->expendable = survey->identical || (i == j->source_side && file->state == SCAN_INTACT);
        side->info = file->info;
        side->header = survey->identical ? survey->files[SIDE_MAIN].header : file->header;
        if (file->state != SCAN_REFUSED) continue;
        // It may hold a later save than the one that loaded.
        j->refusal = file->fault;
        svs__add_cause(j->refusal.status, &j->refusal,
                       ". Nothing is saved until the slot is opened with that file readable");
    }
    j->source = survey->files[j->source_side];
    survey->files[j->source_side] = (scanned_file){};
}

static bool sync_side(const journal *j, slot_side side) {
    open_file file;
    const bool synced = svs__file_open(j->options.backend, j->sides[side].name.text,
                                       SVS_OPEN_UPDATE, &file, nullptr) == SVS_OK &&
                        svs__file_sync(&file, nullptr) == SVS_OK; // sync: open
    svs__file_close(&file);
    return synced;
}

// A writer that was killed may have left its last save in the page cache alone. The player must not
// see progress that a power cut could still take back.
static void sync_what_is_shown(journal *j) {
    if (j->options.backend->replace) return;
    bool synced = !j->ledger.generations.count || sync_side(j, j->source_side);
    if (j->in_step) synced = sync_side(j, SIDE_MIRROR) && synced;
    synced = svs__folder_sync(j->options.backend, nullptr) == SVS_OK && synced; // sync: open-folder
    if (!synced) j->in_step = j->main_is_sound = false;
}

// A tombstone that is damaged gives no ancestry, which at worst makes sync report a conflict.
static svs_status inherit_tombstone(journal *j, svs_error *error) {
    const file_name name = svs__slot_sibling(j->sides[SIDE_MAIN].name.text, DELETED_SUFFIX);
    TRY(svs__scan_file(&j->options, name.text, 1 << 20, &j->source, error));
    j->lineage.head = j->source.lineage.head;
    for (size_t i = 0; i < j->source.lineage.runs.count; i++) {
        if (!svs__lineage_add(&j->lineage, j->source.lineage.runs.items[i],
                              &j->options.allocator)) {
            return svs__no_memory(error);
        }
    }
    j->was_deleted = j->source.state != SCAN_ABSENT;
    return SVS_OK;
}

static bool can_start_over(svs_status status) {
    return status == SVS_DAMAGED || status == SVS_NEWER || status == SVS_WRONG_KEY ||
           status == SVS_TOO_LARGE;
}

static svs_status load_files(journal *j, slot_survey *survey, svs_error *error) {
    if (load_newest_only(j, survey)) return SVS_OK;
    TRY(survey_files(j, survey, error));
    const svs_error *mirror = &survey->files[SIDE_MIRROR].fault;
    if (j->mode == JOURNAL_START_OVER && mirror->status == SVS_TOO_LARGE)
        return fail_as(mirror, error);
    return load_best_file(j, survey, error);
}

static svs_status load_slot(journal *j, slot_survey *survey, svs_report *report, svs_error *error) {
    svs_error fault;
    const svs_status status = load_files(j, survey, &fault);
    j->starting_over = j->mode == JOURNAL_START_OVER && can_start_over(status);
    if (status == SVS_OK) {
        remember_files(j, survey, report);
    } else if (j->starting_over || (status == SVS_ABSENT && is_writer(j))) {
        TRY(inherit_tombstone(j, error));
    } else {
        return fail_as(&fault, error);
    }
    if (is_writer(j)) sync_what_is_shown(j);
    return j->mode == JOURNAL_READ_SINGLE ? SVS_OK : svs__report_conflicts(j, report, error);
}

static svs_status open_slot(journal *j, svs_report *report, svs_error *error) {
    if (is_writer(j)) {
        TRY(svs__lock_slot(j->options.backend, j->sides[SIDE_MAIN].name.text, j->options.for_sync,
                           &j->lock, error));
        j->locked = true;
        TRY(svs__random(j->run.run, sizeof j->run.run, error));
    }
    slot_survey *survey = svs__allocate_zeroed(&j->options.allocator, 1, sizeof *survey);
    if (!survey) return svs__no_memory(error);
    const svs_status status = load_slot(j, survey, report, error);
    svs__scan_free(&survey->files[SIDE_MAIN], &j->options.allocator);
    svs__scan_free(&survey->files[SIDE_MIRROR], &j->options.allocator);
    svs__release(&j->options.allocator, survey);
    return status;
}

static svs_status finish_opening(journal *j, svs_status status, const char *name, journal **opened,
                                 svs_error *error) {
    if (status != SVS_OK) svs__journal_close(j);
    *opened = status == SVS_OK ? j : nullptr;
    return svs__in_file(status, name, error);
}

svs_status svs__journal_open(const journal_options *options, const char *file, journal_mode mode,
                             svs_report *report, journal **opened, svs_error *error) {
    journal *j = nullptr;
    svs_status status = svs__backend_check(options->backend, error);
    if (status == SVS_OK && mode != JOURNAL_READ_SINGLE) status = svs__check_slot_file(file, error);
    if (status == SVS_OK) status = create_journal(options, file, mode, &j, error);
    if (status == SVS_OK) status = open_slot(j, report, error);
    return finish_opening(j, status, file, opened, error);
}

static svs_status load_image(journal *j, svs_span image, svs_error *error) {
    TRY(svs__charge_bytes(
        &(load_budget){.limits = j->options.limits, .bytes = j->options.limits.bytes}, image.size,
        error));
    TRY(svs__scan_image(&j->options.allocator, j->sides[SIDE_MAIN].name.text, image, &j->source,
                        error));
    if (j->source.state != SCAN_INTACT) return fail_as(&j->source.fault, error);
    return svs__journal_load(j, &j->source, error);
}

svs_status svs__journal_open_image(const journal_options *options, const char *name, svs_span image,
                                   journal **opened, svs_error *error) {
    journal *j = nullptr;
    svs_status status = create_journal(options, name, JOURNAL_READ_SINGLE, &j, error);
    if (status == SVS_OK) status = load_image(j, image, error);
    return finish_opening(j, status, name, opened, error);
}
