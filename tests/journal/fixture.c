#include "fixture.h"

#include <stdio.h>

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
            chunks[chunk_count++] = svs__chunk_copy(nullptr, (svs_span){part, strlen(part)});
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

static svs_status print_entry(void *context, const journal_entry *entry, svs_error *) {
    char *text = context;
    size_t used = strlen(text);
    used += (size_t)snprintf(text + used, sizeof(entry_text) - used, "%s%s", used ? " " : "",
                             entry->name);
    for (size_t i = 0; i < entry->chunk_count && used < sizeof(entry_text); i++) {
        const svs_span bytes = svs__chunk_bytes(entry->chunks[i]);
        used += (size_t)snprintf(text + used, sizeof(entry_text) - used, "%c%.*s", i ? '+' : '=',
                                 (int)bytes.size, (const char *)bytes.data);
    }
    return SVS_OK;
}

svs_status try_contents(journal *j, uint64_t generation, entry_text *contents) {
    contents->text[0] = '\0';
    return svs__journal_entries(j, generation, print_entry, contents->text, &test_error);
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
