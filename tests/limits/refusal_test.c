// Input past each limit is refused by a process that has 256 MB of address space. A reader that
// allocated first would give SVS_NO_MEMORY instead, and one that looped would meet the alarm.
#include "base/hash.h"
#include "formats/workbook.h"
#include "table/set.h"

#include <savestone/savestone.h>
#include <savestone/xlsx.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MEMORY_CAP = 256'000'000, PATIENCE_SECONDS = 30 };

static test_path folder;
static svs_limits limits;
static svs_buffer input;

static int start_afresh([[maybe_unused]] void **state) {
    folder = scratch_folder();
    limits = (svs_limits){};
    svs_buffer_free(&input);
    return 0;
}

#define REFUSES(attempt, status, words) check_refusal(attempt, status, words, __LINE__)

static void check_refusal(svs_status (*attempt)(void), svs_status wanted, const char *words,
                          int line) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        if (setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_CAP, MEMORY_CAP}) != 0) _exit(2);
        const svs_status status = attempt();
        print_error("line %d, %ld ms: %s: %s\n", line, clock() / (CLOCKS_PER_SEC / 1000),
                    svs_status_name(status), test_error.message);
        _exit(status != wanted || !strstr(test_error.message, words));
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    if (outcome != 0) fail_msg("line %d: wanted %s: %s", line, svs_status_name(wanted), words);
}

static void repeat(const char *text, size_t times) {
    byte_writer writer = {.buffer = &input};
    const size_t size = strlen(text);
    while (times--) svs__write(&writer, text, size);
    ASSERT_OK(svs__writer_finish(&writer, &test_error));
}

static svs_span input_span(void) { return (svs_span){input.data, input.size}; }
static test_path input_path(void) { return path_join(folder.text, "input.sav"); }

/// Frees `input`, so that it does not count against the cap.
static void move_to_file(void) {
    write_file(input_path().text, input.data, input.size);
    svs_buffer_free(&input);
}

static void grow_file_past_the_limit(void) {
    assert_int_equal(truncate(input_path().text, INT64_C(3) << 30), 0);
}

static void add_checksum(byte_writer *writer) {
    svs__write64(writer, svs__hash(input.data, input.size, 0));
}

// ---- Values -------------------------------------------------------------------------------------

typedef struct Tree {
    struct Tree *children;
    uint32_t *numbers;
    size_t child_count, number_count;
} Tree;
SVS_DECLARE(Tree);
SVS_STRUCT(Tree, SVS_LIST(children, child_count, Tree, .number = 1),
           SVS_LIST(numbers, number_count, uint32_t, .number = 2));

static Tree tree;
#define READING (&(svs_read_options){.limits = limits})

static svs_status read_bytes(void) {
    return svs_from_bytes(input_span(), SVS_AS(Tree, &tree), READING, &test_error);
}

static svs_status read_json(void) {
    svs_document *document;
    return svs_json_import(input_span(), READING, &document, &test_error);
}

static svs_status read_protobuf(void) {
    return svs_protobuf_read(input_span(), SVS_AS(Tree, &tree), nullptr, READING, &test_error);
}

/// Leaves in `input` the bytes of a Tree, up to where its value starts.
static byte_writer start_bytes(void) {
    ASSERT_OK(svs_to_bytes(SVS_AS(Tree, &(Tree){}), nullptr, &input, &test_error));
    input.size = 8 + svs__load32(input.data + 4) + 1;
    return (byte_writer){.buffer = &input};
}

static void claim_numbers(uint64_t count) {
    byte_writer writer = start_bytes();
    svs__write_byte(&writer, 0);
    svs__write_varint(&writer, 2 * count);
    add_checksum(&writer);
}

TEST(bytes_that_claim_billions_of_rows_or_nest_without_end) {
    claim_numbers(2'000'000'000);
    REFUSES(read_bytes, SVS_DAMAGED, "");
    claim_numbers(400'000'000); // Within the limits, but not within these few bytes.
    REFUSES(read_bytes, SVS_DAMAGED, "");
    byte_writer writer = start_bytes();
    repeat("\2", 1'000'000); // Each is a list of one child.
    add_checksum(&writer);
    REFUSES(read_bytes, SVS_TOO_LARGE, "limits.depth");
}

TEST(bytes_that_really_hold_too_many_rows) {
    const size_t count = (UINT32_C(1) << 29) + 256;
    byte_writer writer = start_bytes();
    svs__write_byte(&writer, 0);
    svs__write_varint(&writer, 2 * count);
    for (size_t i = 0; i < count; i += 256) svs__write(&writer, "\0\0", 2); // 256 zeros.
    add_checksum(&writer);
    REFUSES(read_bytes, SVS_TOO_LARGE, "limits.elements");
}

TEST(json_that_is_too_deep_too_long_or_too_full) {
    repeat("[{\"a\":", 2'000'000);
    REFUSES(read_json, SVS_TOO_LARGE, "limits.depth");
    input.size = 0;
    repeat("[0", 1);
    repeat(",0", 20'000'000);
    repeat("]", 1);
    limits = (svs_limits){.bytes = 30'000'000};
    REFUSES(read_json, SVS_TOO_LARGE, "limits.bytes");
    limits = (svs_limits){.elements = 1'000'000};
    REFUSES(read_json, SVS_TOO_LARGE, "limits.elements");
}

TEST(protobuf_that_is_too_deep_too_full_or_claims_gigabytes) {
    byte_writer writer = svs__writer(&input);
    for (uint32_t left = 100'000 * 5; left;) { // Each length takes four bytes.
        left -= 5;
        svs__write(&writer,
                   (uint8_t[]){0x0A, (uint8_t)(left | 0x80), (uint8_t)((left >> 7) | 0x80),
                               (uint8_t)((left >> 14) | 0x80), 0},
                   5);
    }
    REFUSES(read_protobuf, SVS_TOO_LARGE, "limits.depth");
    input.size = 0;
    repeat("\x12\xFF\xFF\xFF\xFF\x07", 1);
    REFUSES(read_protobuf, SVS_SYNTAX, "");
    input.size = 0;
    repeat("\x1B", 1'000'000);
    REFUSES(read_protobuf, SVS_TOO_LARGE, "groups");
    input.size = 0;
    repeat("\x10\x01", 5'000'000);
    limits.elements = 1'000'000;
    REFUSES(read_protobuf, SVS_TOO_LARGE, "limits.elements");
}

// ---- Slots --------------------------------------------------------------------------------------

static svs_status load_slot(void) {
    svs_store *store =
        svs_store_open(&(svs_store_options){.folder = folder.text, .limits = limits}, &test_error);
    svs_slot *slot = store ? svs_slot_open(store, "input", &test_error) : nullptr;
    return slot ? svs_get(slot, "tree", SVS_AS(Tree, &tree), &test_error) : test_error.status;
}

TEST(a_slot_that_is_too_large_or_expands_too_far) {
    Tree zeros = {.number_count = 100'000'000};
    zeros.numbers = calloc(zeros.number_count, sizeof *zeros.numbers);
    svs_store *store = svs_store_open(
        &(svs_store_options){.folder = folder.text, .compress = true, .jobs.no_threads = true},
        &test_error);
    svs_slot *slot = svs_slot_open(store, "input", &test_error);
    ASSERT_OK(svs_put(slot, "tree", SVS_AS(Tree, &zeros), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(store);
    free(zeros.numbers);

    limits = (svs_limits){.bytes = 300'000'000};
    REFUSES(load_slot, SVS_TOO_LARGE, "limits.bytes");
    limits = (svs_limits){.elements = 99'999'999};
    REFUSES(load_slot, SVS_TOO_LARGE, "limits.elements");
    limits = (svs_limits){};
    grow_file_past_the_limit();
    REFUSES(load_slot, SVS_TOO_LARGE, "limits.bytes");
}

// ---- Tables -------------------------------------------------------------------------------------

static svs_status load_table(void) {
    const svs_table_options options = {.workbooks = svs_xlsx_reader()};
    return svs_table_load(input_path().text, &options, &test_error) ? SVS_OK : test_error.status;
}

static svs_status load_pack(void) {
    const test_path path = input_path();
    svs_tables *tables = svs_tables_open(
        &(svs_tables_options){.pack = path.text, .jobs.no_threads = true}, &test_error);
    return tables ? svs_tables_check(tables, &test_error) : test_error.status;
}

TEST(csv_with_too_many_rows_columns_missing_cells_or_bytes) {
    repeat("id,a,b\n", 1);
    repeat("a,b,c\n", (1 << 24) + 1);
    move_to_file();
    REFUSES(load_table, SVS_TOO_LARGE, "most_rows");
    repeat("a,", 5'000'000);
    move_to_file();
    REFUSES(load_table, SVS_TOO_LARGE, "most_columns");
    for (int i = 0; i < 16'000; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%d,", i);
        repeat(name, 1);
    }
    repeat("\n1", 1'000'000);
    move_to_file();
    REFUSES(load_table, SVS_TOO_LARGE, "short rows");
    grow_file_past_the_limit();
    REFUSES(load_table, SVS_TOO_LARGE, "limits.bytes");
}

/// `parts` may point into `input`.
static void write_workbook(book_parts parts) {
    const svs_buffer book = make_workbook(parts);
    svs_buffer_free(&input);
    input = book;
    move_to_file();
}

TEST(a_workbook_that_expands_enormously_or_nests_without_end) {
    repeat("<row><c><v>1</v></c></row>", 12'000'000);
    write_workbook((book_parts){.sheet = input.data});
    REFUSES(load_table, SVS_TOO_LARGE, "expands too far");

    repeat("<si><t>", 1);
    repeat("long text ", 100'000);
    repeat("</t></si>", 1);
    char *strings = strdup(input.data);
    input.size = 0;
    repeat("<row><c t='s'><v>0</v></c></row>", 100'000);
    write_workbook((book_parts){.rows = input.data, .strings = strings});
    free(strings);
    REFUSES(load_table, SVS_TOO_LARGE, "expands too far");

    repeat("<row><c/><c r='XFD1'><v>1</v></c></row>", 1);
    repeat("<row><c><v>1</v></c></row>", 500'000);
    write_workbook((book_parts){.rows = input.data});
    REFUSES(load_table, SVS_TOO_LARGE, "expands too far");

    write_workbook((book_parts){.rows = "<row r='999999999'><c><v>1</v></c></row>"});
    REFUSES(load_table, SVS_SYNTAX, "lies outside");
    repeat("<a>", 1'000'000);
    write_workbook((book_parts){.sheet = input.data});
    REFUSES(load_table, SVS_SYNTAX, "nested too deeply");
}

/// A table of one column, whose chunk makes its own claim.
static void write_pack(uint64_t rows, uint64_t rows_in_chunk) {
    static const char options[] = {0, 0, 0, 0, 0, 0, ',', '.', 0};
    static const char column[] = {1, 3, 'i', 'd', 0, 1, 0, 0, 0, GRID_I64};
    svs_buffer chunk = {};
    byte_writer writer = svs__writer(&chunk);
    svs__write_byte(&writer, 0);
    svs__write_varint(&writer, 2 * rows_in_chunk);
    svs_buffer grid = {};
    writer = svs__writer(&grid);
    svs__write(&writer, options, sizeof options);
    svs__write_varint(&writer, rows);
    svs__write(&writer, column, sizeof column);
    svs__write_sized(&writer, chunk.data, chunk.size);
    writer = svs__writer(&input);
    svs__write(&writer, PACK_MAGIC, sizeof PACK_MAGIC);
    svs__write32(&writer, PACK_VERSION);
    svs__write_sized(&writer, "items", 5);
    svs__write_sized(&writer, grid.data, grid.size);
    add_checksum(&writer);
    svs_buffer_free(&grid);
    svs_buffer_free(&chunk);
    move_to_file();
}

TEST(a_pack_that_claims_billions_of_rows) {
    write_pack(4'000'000'000, 1);
    REFUSES(load_pack, SVS_TOO_LARGE, "has 4000000000 rows");
    write_pack(16'000'000, 200'000'000);
    REFUSES(load_pack, SVS_DAMAGED, "");
    grow_file_past_the_limit();
    REFUSES(load_pack, SVS_TOO_LARGE, "limits.bytes");
}

int main(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    print_message(
        "Skipped: a sanitizer needs more address space. .ci/steps/12-limits runs this.\n");
    return 0;
#endif
#define LIMIT_TEST(name) cmocka_unit_test_setup(name, start_afresh)
    const struct CMUnitTest tests[] = {
        LIMIT_TEST(bytes_that_claim_billions_of_rows_or_nest_without_end),
        LIMIT_TEST(bytes_that_really_hold_too_many_rows),
        LIMIT_TEST(json_that_is_too_deep_too_long_or_too_full),
        LIMIT_TEST(protobuf_that_is_too_deep_too_full_or_claims_gigabytes),
        LIMIT_TEST(a_slot_that_is_too_large_or_expands_too_far),
        LIMIT_TEST(csv_with_too_many_rows_columns_missing_cells_or_bytes),
        LIMIT_TEST(a_workbook_that_expands_enormously_or_nests_without_end),
        LIMIT_TEST(a_pack_that_claims_billions_of_rows),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
