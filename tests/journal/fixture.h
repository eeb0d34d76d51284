// A slot of text entries, for testing the journal below the layer that knows types.
#pragma once

#include "journal/slots.h"
#include "support/test.h"

#define SLOT "slot 1.sav"
#define MIRROR "slot 1.sav.bak"

enum { LARGE_SIZE = 72'000 };

/// Each CASE starts with an empty memory backend, default options for it and an empty report.
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define ASSERT_NOTE(kind, words) ASSERT_CONTAINS(note_text(kind), words)

extern svs_backend *backend;
extern journal_options options;
extern svs_report *notes;

int set_up(void **state);
int tear_down(void **state);
/// The first such note's message, or null.
const char *note_text(svs_note_kind kind);

journal *open_slot(const journal_options *with, journal_mode mode, svs_report *report);
/// Opens SLOT for writing and repairs it.
journal *open_and_repair(const journal_options *with, svs_report *report);

/// `changes` is like "a=1 b=2+3 c=": chunks are joined by +, and an empty value removes the entry.
/// A chunk that starts with * is padded to LARGE_SIZE. The summary is `changes` itself.
svs_status try_commit(journal *j, const char *changes, journal_commit commit, svs_report *report);
void save(journal *j, const char *changes);
/// Opens SLOT, saves and closes it.
void save_to(const journal_options *with, const char *changes);

typedef struct entry_text {
    char text[4096];
} entry_text;

svs_status try_contents(journal *j, uint64_t generation, entry_text *contents);
/// The entries, in the form that try_commit takes.
entry_text contents_of(journal *j, uint64_t generation);
entry_text contents_of_file(const journal_options *with, const char *file);
/// The kept generations, newest first: "3 2 1".
entry_text history_of(const journal *j);

svs_buffer get_file(const svs_backend *in, const char *name);
void put_file(const svs_backend *in, const char *name, const void *bytes, size_t size);
void copy_file(const svs_backend *from, const char *from_name, const svs_backend *to,
               const char *to_name);
/// How many files have `part` in their name.
size_t count_files(const svs_backend *in, const char *part);
void assert_both_files_sound(const journal_options *with);
