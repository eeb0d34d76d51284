#include "fixture.h"

#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>

svs_backend *backend;
journal_options options;
svs_report *notes;

int set_up(void **) {
    options = (journal_options){.backend = backend = svs_memory_backend(nullptr)};
    notes = svs_report_create(nullptr);
    return 0;
}

int tear_down(void **) {
    svs_backend_destroy(backend);
    svs_report_destroy(notes);
    return 0;
}

const char *note_text(svs_note_kind kind) {
    const svs_note *note = svs_report_find(notes, kind);
    return note ? note->message : nullptr;
}

journal *open_slot(const journal_options *with, journal_mode mode, svs_report *report) {
    journal *j;
    ASSERT_OK(svs__journal_open(with, SLOT, mode, report, &j, &test_error));
    return j;
}

journal *open_and_repair(const journal_options *with, svs_report *report) {
    journal *j = open_slot(with, JOURNAL_WRITE, report);
    ASSERT_OK(svs__journal_repair(j, report, &test_error));
    return j;
}

// The text, a zero byte, and letters that follow from it and that compress a little.
static char *large_bytes(const char *text) {
    char *bytes = malloc(LARGE_SIZE);
    uint64_t seed = svs__hash(text, strlen(text), 0);
    for (size_t i = 0; i < LARGE_SIZE; i += 8) {
        svs__store64(bytes + i, random_next(&seed) & 0x7F7F7F7F7F7F7F7F);
    }
    return memcpy(bytes, text, strlen(text) + 1);
}

static journal_chunk *make_chunk(const char *text) {
    if (text[0] != '*') return svs__chunk_copy(nullptr, (svs_span){text, strlen(text)});
    return svs__chunk_take(&(svs_buffer){.data = large_bytes(text), .size = LARGE_SIZE});
}

svs_status try_commit(journal *j, const char *changes, journal_commit commit, svs_report *report) {
    entry_text copy;
    snprintf(copy.text, sizeof copy.text, "%s", changes);
    journal_entry entries[32];
    journal_chunk *chunks[64];
    size_t chunk_count = 0;
    char *words = copy.text;
    for (char *word; (word = strtok_r(words, " ", &words));) {
        char *parts = strchr(word, '=');
        *parts++ = '\0';
        const size_t first = chunk_count;
        for (const char *part; (part = strtok_r(parts, "+", &parts));) {
            chunks[chunk_count++] = make_chunk(part);
        }
        entries[commit.change_count++] = (journal_entry){word, chunks + first, chunk_count - first};
    }
    commit.changes = entries;
    commit.summary = (svs_span){changes, strlen(changes)};
    const svs_status status = svs__journal_commit(j, &commit, report, &test_error);
    while (chunk_count) svs__chunk_release(chunks[--chunk_count]);
    return status;
}

void save(journal *j, const char *changes) {
    ASSERT_OK(try_commit(j, changes, (journal_commit){.stable = true}, nullptr));
}

void save_to(const journal_options *with, const char *changes) {
    journal *j = open_and_repair(with, nullptr);
    save(j, changes);
    svs__journal_close(j);
}

static void print_entry(char *text, const journal_entry *entry) {
    size_t used = strlen(text);
    used += (size_t)snprintf(text + used, sizeof(entry_text) - used, "%s%s", used ? " " : "",
                             entry->name);
    for (size_t i = 0; i < entry->chunk_count && used < sizeof(entry_text); i++) {
        const svs_span bytes = svs__chunk_bytes(entry->chunks[i]);
        const size_t size = strnlen(bytes.data, bytes.size);
        if (bytes.size == LARGE_SIZE) {
            char *expected = large_bytes(bytes.data);
            assert_int_equal(memcmp(bytes.data, expected, LARGE_SIZE), 0);
            free(expected);
        }
        used += (size_t)snprintf(text + used, sizeof(entry_text) - used, "%c%.*s", i ? '+' : '=',
                                 (int)size, (const char *)bytes.data);
    }
}

typedef struct entry_collection {
    journal_entry entries[64];
    journal_chunk *chunks[64][16];
    size_t count;
} entry_collection;

// Nothing changes the journal before they are printed, so they need no holding.
static svs_status collect_entry(void *context, const journal_entry *entry, svs_error *) {
    entry_collection *all = context;
    journal_chunk **chunks = all->chunks[all->count];
    const size_t count = svs__min(entry->chunk_count, COUNT_OF(all->chunks[0]));
    memcpy((void *)chunks, (const void *)entry->chunks, count * sizeof(void *));
    all->entries[all->count++] = (journal_entry){entry->name, chunks, count};
    return SVS_OK;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const journal_entry *)a)->name, ((const journal_entry *)b)->name);
}

svs_status try_contents(journal *j, uint64_t generation, entry_text *contents) {
    entry_collection all = {};
    const svs_status status = svs__journal_entries(j, generation, collect_entry, &all, &test_error);
    qsort(all.entries, all.count, sizeof all.entries[0], compare_entries);
    contents->text[0] = '\0';
    for (size_t i = 0; i < all.count; i++) print_entry(contents->text, &all.entries[i]);
    return status;
}

entry_text contents_of(journal *j, uint64_t generation) {
    entry_text contents;
    ASSERT_OK(try_contents(j, generation, &contents));
    return contents;
}

entry_text contents_of_file(const journal_options *with, const char *file) {
    journal *j;
    ASSERT_OK(svs__journal_open(with, file, JOURNAL_READ, nullptr, &j, &test_error));
    const entry_text contents = contents_of(j, 0);
    svs__journal_close(j);
    return contents;
}

entry_text history_of(const journal *j) {
    entry_text history = {};
    for (size_t i = 0, used = 0; i < svs__journal_history_count(j); i++) {
        used += (size_t)snprintf(history.text + used, sizeof history.text - used, "%s%d",
                                 i ? " " : "", (int)svs__journal_history(j, i)->id.generation);
    }
    return history;
}

svs_buffer get_file(const svs_backend *in, const char *name) {
    svs_buffer bytes = {};
    ASSERT_OK(svs__file_read(in, name, UINT64_MAX, &bytes, &test_error));
    return bytes;
}

void put_file(const svs_backend *in, const char *name, const void *bytes, size_t size) {
    ASSERT_OK(svs__file_replace(in, name, "incoming", &(svs_span){bytes, size}, 1, &test_error));
}

void copy_file(const svs_backend *from, const char *from_name, const svs_backend *to,
               const char *to_name) {
    svs_buffer bytes = get_file(from, from_name);
    put_file(to, to_name, bytes.data, bytes.size);
    svs_buffer_free(&bytes);
}

typedef struct file_count {
    const char *part;
    size_t count;
} file_count;

static svs_status count_file(void *context, const char *name) {
    file_count *counter = context;
    counter->count += strstr(name, counter->part) != nullptr;
    return SVS_OK;
}

size_t count_files(const svs_backend *in, const char *part) {
    file_count counter = {.part = part};
    ASSERT_OK(in->list(in->context, count_file, &counter, &test_error));
    return counter.count;
}

void assert_both_files_sound(const journal_options *with) {
    file_verdict verdicts[2];
    ASSERT_OK(svs__slot_verify(with, SLOT, verdicts, &test_error));
}
