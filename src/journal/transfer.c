// Whole slots: images out and in, copying, renaming and deleting.
#include "journal/state.h"

#include "base/error.h"
#include "base/report.h"

static const char *main_name(const journal *j) { return j->sides[SIDE_MAIN].name.text; }

static svs_status join_parts(const svs_span *parts, size_t count, uint64_t size, svs_buffer *joined,
                             svs_error *error) {
    byte_writer writer = svs__writer(joined);
    svs__write_room(&writer, (size_t)size);
    for (size_t i = 0; i < count; i++) svs__write(&writer, parts[i].data, parts[i].size);
    return svs__writer_finish(&writer, error);
}

svs_status svs__journal_image(journal *j, svs_buffer *image, svs_error *error) {
    const journal_generation *newest;
    TRY(svs__check_has_key(j, error));
    TRY(svs__journal_find(j, 0, &newest, error));
    j->can_append = false; // The chunks are about to get the image's numbers.
    file_plan plan = {.options = &j->options, .ledger = &j->ledger, .keep = j->keep};
    const rewrite_request request = {.layout = ++j->layouts,
                                     .recent = 1,
                                     .newest_only = true,
                                     .packed = true,
                                     .ancestors = &j->lineage};
    svs_status status = svs__plan_rewrite(&plan, &request, error);
    if (status == SVS_OK) {
        status = join_parts(plan.parts.items, plan.parts.count, plan.end, image, error);
    }
    svs__plan_clear(&plan);
    return status;
}

svs_status svs__journal_export(const journal *j, svs_buffer *image, svs_error *error) {
    if (!j->source.commits.count || j->source.skimmed) {
        return svs__in_file(svs_fail(error, SVS_ABSENT, "no save was loaded"), main_name(j), error);
    }
    slot_header header;
    svs_span parts[2];
    svs__verified_parts(&j->source, &header, parts);
    return join_parts(parts, 2, header.length, image, error);
}

static void forbid_writing(journal *j, const char *what) {
    svs_fail(&j->refusal, SVS_MISUSE, "the slot was %s; open it again", what);
    svs__in_file(SVS_MISUSE, main_name(j), &j->refusal);
}

// ---- Deleting -----------------------------------------------------------------------------------

static svs_status write_tombstone(const journal *j, const svs_span *parts, size_t count,
                                  svs_error *error) {
    return svs__file_replace(
        j->options.backend, svs__slot_sibling(main_name(j), DELETED_SUFFIX).text,
        svs__slot_sibling(main_name(j), TEMPORARY_SUFFIX).text, parts, count, error);
}

static svs_status make_tombstone(const journal *j, svs_error *error) {
    const journal_options plain = {.allocator = j->options.allocator};
    slot_ledger empty = svs__ledger(&plain.allocator, 0);
    file_plan plan = {.options = &plain, .ledger = &empty, .keep = 1};
    commit_lineage next = {};
    svs_status status = svs__next_lineage(j, nullptr, &next, error);
    const staged_commit last = {
        .generation = {.about = {.id = next.head, .summary = {"", 0}}, .parent = j->lineage.head},
        .flags = COMMIT_DELETED,
    };
    const rewrite_request request = {.packed = true, .staged = &last, .ancestors = &next};
    if (status == SVS_OK) status = svs__plan_rewrite(&plan, &request, error);
    if (status == SVS_OK) status = write_tombstone(j, plan.parts.items, plan.parts.count, error);
    svs__plan_clear(&plan);
    svs__lineage_free(&next, &plain.allocator);
    return status;
}

// The file that was loaded goes last, so that a crash cannot bring an older save back.
static svs_status remove_slot_files(journal *j, bool with_side_files, svs_error *error) {
    const svs_backend *backend = j->options.backend;
    forbid_writing(j, "deleted");
    found_side_files found = {};
    svs_status status =
        with_side_files ? svs__find_side_files(&j->options, main_name(j), &found, error) : SVS_OK;
    for (size_t i = 0; i < found.count && status == SVS_OK; i++) {
        status = svs__file_remove(backend, found.items[i].name.text, error);
    }
    svs__release(&j->options.allocator, found.items);
    TRY(status);
    TRY(svs__file_remove(backend, j->sides[!j->source_side].name.text, error));
    return svs__file_remove(backend, j->sides[j->source_side].name.text, error);
}

svs_status svs__journal_delete(journal *j, svs_error *error) {
    TRY(svs__check_writable(j, false, error));
    TRY(make_tombstone(j, error));
    return remove_slot_files(j, true, error);
}

// Ancestry is all that deleting and copying need, and that takes no key.
static svs_status open_keyless(const journal_options *options, const char *file, journal_mode mode,
                               journal **j, svs_error *error) {
    journal_options keyless = *options;
    keyless.encryption = (svs_encryption){};
    keyless.key_optional = true;
    return svs__journal_open(&keyless, file, mode, nullptr, j, error);
}

svs_status svs__slot_delete(const journal_options *options, const char *file, svs_error *error) {
    TRY(svs__slot_exists(options->backend, file, error));
    journal *j;
    TRY(open_keyless(options, file, JOURNAL_START_OVER, &j, error));
    const svs_status status = svs__journal_delete(j, error);
    svs__journal_close(j);
    return status;
}

// ---- Installing ---------------------------------------------------------------------------------

static svs_status install_files(journal *j, const journal *image, svs_report *report,
                                svs_error *error) {
    verified_file file;
    const file_plan *plan = svs__plan_verified(&image->source, &file);
    if (svs__newest_generation(&image->ledger)->about.deleted) {
        // The other device never saw this one's conflicts, so they stay.
        if (j->mirror_conflicts) TRY(svs__journal_repair(j, report, error));
        TRY(write_tombstone(j, file.parts, 2, error));
        return remove_slot_files(j, false, error);
    }
    svs_error mirror_fault;
    const svs_status status = svs__replace_files(j, plan, false, &mirror_fault, report, error);
    forbid_writing(j, "replaced");
    if (status == SVS_OK && mirror_fault.status != SVS_OK) {
        svs__report_error(report, SVS_NOTE_NOT_MIRRORED, &mirror_fault);
    }
    return status;
}

svs_status svs__journal_install(journal *j, const journal *image, lineage_order *order,
                                svs_report *report, svs_error *error) {
    TRY(svs__check_writable(j, false, error));
    const bool is_tombstone = svs__newest_generation(&image->ledger)->about.deleted;
    *order = svs__lineage_compare(&image->lineage, &j->lineage);
    if (*order == LINEAGE_DIVERGED && !is_tombstone && !j->ledger.generations.count) {
        *order = LINEAGE_AHEAD;
    }
    if (*order == LINEAGE_AHEAD) return install_files(j, image, report, error);
    if (*order != LINEAGE_DIVERGED || is_tombstone) return SVS_OK;
    TRY(svs__keep_file(&j->options, main_name(j), &image->source, true, report, error));
    j->has_leftovers = true;
    svs__sweep(j);
    return SVS_OK;
}

// ---- Copying and renaming -----------------------------------------------------------------------

static svs_status copy_side_files(const journal *from, const journal *to, svs_error *error) {
    const journal_options *options = &from->options;
    const file_name temporary = svs__slot_sibling(main_name(to), TEMPORARY_SUFFIX);
    svs_buffer bytes = {.allocator = options->allocator};
    found_side_files found = {};
    svs_status status = svs__find_side_files(options, main_name(from), &found, error);
    for (size_t i = 0; i < found.count && status == SVS_OK; i++) {
        if (found.items[i].kind == SIDE_FILE_LEFTOVER) continue;
        const char *name = found.items[i].name.text;
        const file_name moved = svs__slot_sibling(main_name(to), name + strlen(main_name(from)));
        status = svs__file_read(options->backend, name, UINT64_MAX, &bytes, error);
        if (status != SVS_OK) break;
        status = svs__file_replace(options->backend, moved.text, temporary.text,
                                   &(svs_span){bytes.data, bytes.size}, 1, error);
    }
    svs__release(&options->allocator, found.items);
    svs_buffer_free(&bytes);
    return status;
}

// The copy must descend from the name's tombstone, or sync would take it for what was deleted.
static svs_status copy_over_tombstone(const journal *from, journal *to, svs_report *report,
                                      svs_error *error) {
    commit_lineage buried = to->lineage;
    to->lineage = (commit_lineage){};
    to->options.key_optional = false;
    svs_status status = svs__journal_load(to, &from->source, error);
    if (status == SVS_OK) {
        const journal_generation *newest = svs__journal_history(to, 0);
        const journal_commit commit = {.summary = newest->summary,
                                       .time = newest->time,
                                       .version = newest->version,
                                       .stable = newest->stable,
                                       .merge = &buried};
        status = svs__journal_commit(to, &commit, report, error);
    }
    svs__lineage_free(&buried, &to->options.allocator);
    return svs__in_file(status, main_name(from), error);
}

static svs_status fill_new_slot(const journal *from, journal *to, bool moving, svs_error *error) {
    if (to->ledger.generations.count || to->starting_over) {
        return svs__in_file(svs_fail(error, SVS_EXISTS, "this slot exists; delete it first"),
                            main_name(to), error);
    }
    if (moving) TRY(copy_side_files(from, to, error));
    TRY(to->lineage.runs.count ? copy_over_tombstone(from, to, nullptr, error)
                               : install_files(to, from, nullptr, error));
    if (to->in_step || !moving) return SVS_OK;
    // Going on would leave the save in one file, where it was in two.
    return svs__in_file(svs_fail(error, SVS_UNREACHABLE,
                                 "the mirror could not be written, so the old name stays too"),
                        main_name(to), error);
}

static svs_status copy_slot(const journal_options *options, const char *from_file,
                            const char *to_file, bool moving, svs_error *error) {
    TRY(svs__slot_exists(options->backend, from_file, error));
    if (strcmp(from_file, to_file) == 0) {
        return svs__in_file(svs_fail(error, SVS_EXISTS, "the slot has this name already"), to_file,
                            error);
    }
    journal *from;
    journal *to = nullptr;
    TRY(open_keyless(options, from_file, moving ? JOURNAL_WRITE : JOURNAL_READ, &from, error));
    // Repair turns a mirror that is another version into a conflict, which moves along.
    svs_status status = moving ? svs__journal_repair(from, nullptr, error) : SVS_OK;
    const journal_generation *newest;
    if (status == SVS_OK) status = svs__journal_find(from, 0, &newest, error);
    if (status == SVS_OK) {
        status = svs__journal_open(options, to_file, JOURNAL_START_OVER, nullptr, &to, error);
    }
    if (status == SVS_OK) status = fill_new_slot(from, to, moving, error);
    if (status == SVS_OK && moving) status = svs__journal_delete(from, error);
    svs__journal_close(to);
    svs__journal_close(from);
    return status;
}

svs_status svs__slot_copy(const journal_options *options, const char *from, const char *to,
                          svs_error *error) {
    return copy_slot(options, from, to, false, error);
}

svs_status svs__slot_rename(const journal_options *options, const char *from, const char *to,
                            svs_error *error) {
    return copy_slot(options, from, to, true, error);
}
