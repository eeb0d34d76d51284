// Writing a slot's two files. At every moment one of them alone holds the last save that was
// reported done, and nothing is overwritten before it is known to be ours or is kept elsewhere.
#include "journal/state.h"

#include "base/error.h"
#include "base/report.h"

#include <inttypes.h>

// A token can be too coarse to show a change that came at once after ours; the header shows it.
static bool is_unchanged(const side_state *side, const open_file *file) {
    slot_header header = {};
    const size_t size = (size_t)(file->info.size < sizeof header ? file->info.size : sizeof header);
    return side->expendable && file->info.size == side->info.size &&
           file->info.token == side->info.token &&
           svs__file_read_at(file, 0, &header, size, nullptr) == SVS_OK &&
           memcmp(&header, &side->header, sizeof header) == 0;
}

// ---- Replacing ----------------------------------------------------------------------------------

// Keeps what the file holds that the journal does not.
static svs_status preserve(journal *j, slot_side side, const scanned_file *file, svs_report *report,
                           svs_error *error) {
    if (file->state == SCAN_REFUSED && !(j->starting_over && file->bytes)) {
        if (error) *error = file->fault;
        return file->fault.status;
    }
    if (file->info.size == 0) return SVS_OK;
    const char *slot = j->sides[SIDE_MAIN].name.text;
    const bool unusable = j->starting_over || j->sides[side].rejected;
    const bool foreign = !unusable && !svs__lineage_includes(&j->lineage, file->promised) &&
                         !svs__is_own_commit(j, file->promised);
    if (!foreign && !unusable && file->state != SCAN_DAMAGED) return SVS_OK;
    j->has_leftovers = true;
    return svs__keep_file(&j->options, slot, file, foreign, report, error);
}

// Whether someone has put another save in the .sav's place since the journal was opened.
static bool is_intruder(const journal *j, const scanned_file *file) {
    const commit_id head = file->lineage.head;
    const bool is_failed_save =
        svs__is_own_commit(j, head) && head.generation > j->lineage.head.generation;
    return file->state == SCAN_INTACT && !j->starting_over && !j->sides[SIDE_MAIN].rejected &&
           !svs__same_commit(head, j->lineage.head) && !is_failed_save;
}

static svs_status make_expendable(journal *j, slot_side side, svs_report *report,
                                  svs_error *error) {
    side_state *state = &j->sides[side];
    open_file handle;
    const svs_status opened =
        svs__file_open(j->options.backend, state->name.text, SVS_OPEN_READ, &handle, nullptr);
    const bool unchanged = opened == SVS_OK && is_unchanged(state, &handle);
    svs__file_close(&handle);
    if (unchanged || opened == SVS_ABSENT) return SVS_OK;

    scanned_file file = {};
    const uint64_t limit = j->starting_over ? UINT64_MAX : j->options.limits.bytes;
    svs_status status = svs__scan_file(&j->options, state->name.text, limit, &file, error);
    if (status == SVS_OK) status = preserve(j, side, &file, report, error);
    if (status == SVS_OK) {
        if (side == SIDE_MIRROR) j->mirror_conflicts = false;
        if (side == SIDE_MAIN && is_intruder(j, &file)) {
            status = svs_fail(error, SVS_CONFLICT,
                              "another program replaced the file with generation %" PRIu64
                              " of %s. Nothing was saved; saving again keeps both",
                              file.lineage.head.generation,
                              svs__lineage_includes(&j->lineage, file.lineage.head)
                                  ? "this game's past"
                                  : "another version of the slot");
        }
        *state = (side_state){state->name, true, false, file.info, file.header};
    }
    svs__scan_free(&file, &j->options.allocator);
    return status;
}

const file_plan *svs__plan_verified(const scanned_file *scan, verified_file *storage) {
    svs__verified_parts(scan, &storage->header, storage->parts);
    storage->plan = (file_plan){.parts = {.items = storage->parts, .count = 2}};
    return &storage->plan;
}

static svs_status replace_side(journal *j, slot_side side, const file_plan *plan,
                               svs_error *error) {
    side_state *state = &j->sides[side];
    const svs_backend *backend = j->options.backend;
    const svs_span *parts = plan->parts.items;
    const file_name temporary = svs__slot_sibling(j->sides[SIDE_MAIN].name.text, TEMPORARY_SUFFIX);
    TRY(plan->absent_blobs
            ? svs__file_replace_by(backend, state->name.text, temporary.text, svs__fill_from_plan,
                                   &(planned_file){j, plan, side}, error)
            : svs__file_replace(backend, state->name.text, temporary.text, parts, plan->parts.count,
                                error));
    memcpy(&state->header, parts[0].data, sizeof state->header);
    state->rejected = false;
    state->expendable =
        svs__file_info(j->options.backend, state->name.text, &state->info, nullptr) == SVS_OK;
    return SVS_OK;
}

svs_status svs__replace_files(journal *j, const file_plan *plan, bool spare_main,
                              svs_error *mirror_fault, svs_report *report, svs_error *error) {
    j->in_step = false;
    mirror_fault->status = SVS_OK;
    TRY(make_expendable(j, SIDE_MAIN, report, error));
    svs_status mirror = make_expendable(j, SIDE_MIRROR, report, mirror_fault);
    if (j->starting_over && mirror == SVS_OK) {
        // Left behind by a crash, a mirror in a newer format would keep the new game from opening.
        mirror =
            svs__file_remove(j->options.backend, j->sides[SIDE_MIRROR].name.text, mirror_fault);
    }
    if (mirror == SVS_NEWER || (j->starting_over && mirror != SVS_OK)) {
        if (error) *error = *mirror_fault;
        return mirror;
    }

    if (!spare_main) {
        j->main_is_sound = false;
        TRY(replace_side(j, SIDE_MAIN, plan, error));
        j->main_is_sound = true;
    }
    j->starting_over = false;
    if (mirror == SVS_OK) mirror = replace_side(j, SIDE_MIRROR, plan, mirror_fault);
    mirror_fault->status = mirror;
    j->in_step = mirror == SVS_OK;
    return SVS_OK;
}

// ---- Appending ----------------------------------------------------------------------------------

bool svs__open_for_append(const journal *j, open_file files[2]) {
    if (!j->in_step || !j->can_append || j->options.backend->replace) return false;
    bool ready = true;
    for (size_t i = 0; i < 2 && ready; i++) {
        ready = svs__file_open(j->options.backend, j->sides[i].name.text, SVS_OPEN_UPDATE,
                               &files[i], nullptr) == SVS_OK &&
                is_unchanged(&j->sides[i], &files[i]);
    }
    return ready;
}

static svs_status write_header(const open_file *file, const slot_header *header, svs_error *error) {
    return svs__file_write_at(file, 0, &(svs_span){header, sizeof *header}, 1, error);
}

// One sync covers the commit and its header. If only one lands they no longer match, and the file
// counts as not intact.
static svs_status seal_side(side_state *side, const open_file *file, const slot_header *header,
                            svs_error *error) {
    svs_status status = write_header(file, header, error);
    if (status == SVS_OK) status = svs__file_sync(file, error); // sync: append
    if (status != SVS_OK) {
        // After a failed sync the cache can show bytes that will never reach the disk. With its old
        // header the file does not look intact, so not even a later process appends to it.
        (void)write_header(file, &side->header, nullptr);
        return status;
    }
    side->header = *header;
    side->expendable =
        file->backend->info(file->backend->context, file->handle, &side->info, nullptr) == SVS_OK;
    return SVS_OK;
}

svs_status svs__append_files(journal *j, const open_file files[2], const file_plan *plan,
                             svs_error *mirror_fault, svs_error *error) {
    j->in_step = j->main_is_sound = false;
    const svs_span *parts = plan->parts.items;
    TRY(svs__file_write_at(&files[SIDE_MAIN], plan->offset, parts, plan->parts.count, error));
    // The disk can take both commits at once, but the mirror's header must wait for the .sav. A
    // mirror that names a later save than an intact .sav then always means a conflict, not a crash.
    svs_status mirror = svs__file_write_at(&files[SIDE_MIRROR], plan->offset, parts,
                                           plan->parts.count, mirror_fault);
    TRY(seal_side(&j->sides[SIDE_MAIN], &files[SIDE_MAIN], &plan->tail.header, error));
    j->main_is_sound = true;
    if (mirror == SVS_OK) {
        mirror = seal_side(&j->sides[SIDE_MIRROR], &files[SIDE_MIRROR], &plan->tail.header,
                           mirror_fault);
    }
    mirror_fault->status = svs__in_file(mirror, j->sides[SIDE_MIRROR].name.text, mirror_fault);
    j->in_step = mirror == SVS_OK;
    return SVS_OK;
}

// ---- Repairing ----------------------------------------------------------------------------------

svs_status svs__check_writable(const journal *j, bool needs_key, svs_error *error) {
    if (j->mode < JOURNAL_WRITE) {
        return svs__in_file(svs_fail(error, SVS_MISUSE, "the slot is open for reading only"),
                            j->sides[SIDE_MAIN].name.text, error);
    }
    if (j->refusal.status == SVS_OK) return needs_key ? svs__check_has_key(j, error) : SVS_OK;
    if (error) *error = j->refusal;
    return j->refusal.status;
}

static svs_status rebuild_files(journal *j, svs_report *report, svs_error *error) {
    svs__check_unread(j);
    if (j->in_step || !j->ledger.generations.count || !j->source.bytes) return SVS_OK;
    const bool spare_main = j->main_is_sound && !j->source.skimmed;
    svs_error mirror_fault;
    // With the whole file at hand it is a copy of bytes, which needs no key.
    TRY(j->source.skimmed
            ? svs__rewrite_files(j, &mirror_fault, report, error)
            : svs__replace_files(j, svs__plan_verified(&j->source, &(verified_file){}), spare_main,
                                 &mirror_fault, report, error));
    if (mirror_fault.status != SVS_OK) {
        *error = mirror_fault;
        return error->status;
    }
    const char *name = j->sides[spare_main ? SIDE_MIRROR : SIDE_MAIN].name.text;
    svs__report_note(report, SVS_NOTE_REPAIRED, name, "rebuilt with generation %" PRIu64,
                     j->lineage.head.generation);
    return SVS_OK;
}

bool svs__journal_is_checked(const journal *j) { return !j->unchecked; }

svs_status svs__journal_repair(journal *j, svs_report *report, svs_error *error) {
    svs_error fault;
    svs_status status = svs__check_writable(j, false, &fault);
    if (status == SVS_OK) status = rebuild_files(j, report, &fault);
    if (status == SVS_OK) {
        svs__sweep(j);
        return SVS_OK;
    }
    svs__in_file(status, j->sides[SIDE_MAIN].name.text, &fault);
    svs__report_error(report, SVS_NOTE_REPAIR_FAILED, &fault);
    if (error) *error = fault;
    return status;
}
