#include "workbook.h"

#include "base/budget.h"

#include <savestone/xlsx.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void assert_book_reads(svs_buffer book, const char *csv) {
    sheet_cells sheet;
    ASSERT_OK(read_sheet(book, 0, nullptr, &sheet));
    assert_string_equal(sheet.csv.data ? sheet.csv.data : "", csv);
    assert_int_equal(sheet.flaws.count, 0);
    svs__sheet_free(&sheet);
    svs_buffer_free(&book);
}

static svs_status status_of(svs_buffer book) {
    sheet_cells sheet;
    const svs_status status = read_sheet(book, 0, nullptr, &sheet);
    svs__sheet_free(&sheet);
    svs_buffer_free(&book);
    return status;
}

#define BOOK(...) make_workbook((book_parts){__VA_ARGS__})

TEST(strings_are_shared_inline_or_rich_and_lose_their_phonetic_runs) {
    assert_book_reads(
        BOOK(.strings =
                 "<si><t/></si><si><r><rPr><b/></rPr><t xml:space='preserve'>Iron </t></r>\n"
                 "<r><t>&amp; 鉄</t></r><rPh sb='0' eb='1'><t>テツ</t></rPh></si>"
                 "<si><t>a_x000D__x000A_b _x005F_x0041_ _xD83D__xDE00_ _xD83D_ _x00e9_</t></si>",
             .rows = "<row><c t='s'><v>1</v></c><c t='s'><v>0</v></c><c t='s'><v> 2 </v></c>"
                     "<c "
                     "t='inlineStr'><is><r><t>0</t></r><r><t>_x0030_7</t></r><rPh><t>x</t></rPh></"
                     "is></c></row>"),
        "Iron & 鉄,,\"a\r\nb _x0041_ 😀 _xD83D_ é\",007");
}

TEST(formulas_give_their_saved_results) {
    assert_book_reads(
        BOOK(.rows = "<row r='2'><c r='B2'><f>1+1</f><v>2</v></c>"
                     "<c t='str'><f>A1</f><v>a_x0042_</v></c><c t='str'><f>A1</f><v/></c>"
                     "<c t='b'><f>A1</f><v>0</v></c><c t='b'><v>1</v></c><c s='3'/></row>"),
        "\n,2,aB,,false,true");
}

TEST(errors_and_formulas_without_results_are_flaws_with_their_place) {
    svs_buffer book =
        BOOK(.settings = "<calcPr fullCalcOnLoad='1'/>",
             .styles = "<cellXfs><xf/><xf numFmtId='14'/></cellXfs>",
             .rows =
                 "<row r='3'><c r='B3' t='e'><f>1/0</f><v>#DIV/0!</v></c><c><f>A1</f><v></v></c>"
                 "<c t='str'><f>A2</f></c><c><f>A3</f><v>0</v></c><c s='1'><v>60</v></c>"
                 "<c s='1'><v>1e9</v></c><c><v>12O</v></c></row>");
    static const char *const causes[] = {"error",           "no saved result", "no saved result",
                                         "no saved result", "no date",         "no date",
                                         "not one"};
    sheet_cells sheet;
    ASSERT_OK(read_sheet(book, 0, nullptr, &sheet));
    assert_int_equal(sheet.flaws.count, COUNT_OF(causes));
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        assert_true(sheet.flaws.items[i].row == 3 && sheet.flaws.items[i].column == i + 2);
        ASSERT_CONTAINS(sheet.flaws.items[i].cause, causes[i]);
    }
    svs__sheet_free(&sheet);
    svs_buffer_free(&book);
}

// `format` is the number of a built-in format or the code of another.
static void assert_number(const char *stored, const char *format, bool from_1904,
                          const char *text) {
    char rows[128];
    char styles[512];
    const bool is_builtin = *format >= '1' && *format <= '9';
    snprintf(rows, sizeof rows, "<row><c s='1'><v>%s</v></c></row>", stored);
    snprintf(styles, sizeof styles,
             "<numFmts><numFmt numFmtId='164' formatCode='%s'/></numFmts><cellStyleXfs><xf/>"
             "<xf numFmtId='14'/></cellStyleXfs><cellXfs><xf><alignment/></xf><xf numFmtId='%s'/>"
             "</cellXfs><dxfs><dxf><numFmt numFmtId='164' formatCode='d'/></dxf></dxfs>",
             format, is_builtin ? format : "164");
    assert_book_reads(BOOK(.rows = rows, .styles = styles,
                           .settings = from_1904 ? "<workbookPr date1904='true'/>" : ""),
                      text);
}

TEST(t1_numbers_read_as_the_spreadsheet_shows_them) {
    static const char *const cases[][3] = {
        {"95040.000000000015", "General", "95040"},
        {"0.10000000000000001", "0.00", "0.1"},
        {"-99.999999999999986", "", "-100"},
        {"7.0000000000000007E-2", "9", "0.07"},
        {"1.50", "", "1.5"},
        {"-0", "", "0"},
        {"1E3", "", "1000"},
        {"2.5E-20", "", "2.5E-20"},
        {"999999999999999", "", "999999999999999"},
        {"1.2345678901234568E+17", "", "1.23456789012346E+17"},
        {"1234567890123450", "1", "1.23456789012345E+15"},
        {"9007199254740993", "", "9007199254740993"},
        {"7", "000", "007"},
        {"3", "0 \"days\";[Red]\\d_d", "3"},
        {"3", "[Magenta]0.0E+00", "3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_number(cases[i][0], cases[i][1], false, cases[i][2]);
    }
}

TEST(dates_follow_the_number_format_and_the_epoch) {
    assert_number("44135.999988425901", "22", false, "2020-10-31T23:59:59");
    assert_number("44135.9999999", "yyyy\\-mm\\-dd hh:mm", false, "2020-11-01");
    assert_number("1", "14", false, "1900-01-01");
    assert_number("59", "14", false, "1900-02-28");
    assert_number("61", "31", false, "1900-03-01");
    assert_number("2958465", "[$-409]mmmm", false, "9999-12-31");
    assert_number("0", "14", true, "1904-01-01");
    assert_number("42673.5", "d/m/yy", true, "2020-10-31T12:00:00");
    assert_number("0.75", "h:mm AM/PM", true, "18:00:00");
    assert_number("0.000978", "mm:ss.000", false, "00:01:24.499");
    assert_number("1.5", "[h]:mm", false, "36:00:00");
    assert_book_reads(BOOK(.rows = "<row><c t='d'><v>2020-10-01T00:00:00.000Z</v></c>"
                                   "<c t='d'><v>2020-10-31T23:59:50</v></c></row>"),
                      "2020-10-01,2020-10-31T23:59:50");
}

TEST(random_days_match_the_c_library) {
    svs_buffer rows = {};
    svs_buffer csv = {};
    byte_writer row_writer = svs__writer(&rows);
    byte_writer csv_writer = svs__writer(&csv);
    uint64_t seed = 5;
    for (int i = 0; i < 5000; i++) {
        const int serial = i < 1500 ? 36000 + i : 61 + (int)random_below(&seed, 2'958'000);
        const struct tm *day = gmtime(&(time_t){(time_t)(serial - 25569) * 86400});
        svs__write_format(&row_writer, "<row><c><v>%d</v></c></row>", serial);
        svs__write_format(&csv_writer, "%s%d-%02d-%02d", i ? "\n" : "", day->tm_year + 1900,
                          day->tm_mon + 1, day->tm_mday);
    }
    assert_book_reads(BOOK(.rows = rows.data, .styles = "<cellXfs><xf numFmtId='14'/></cellXfs>"),
                      csv.data);
    svs_buffer_free(&rows);
    svs_buffer_free(&csv);
}

TEST(a_strict_workbook_with_prefixes_lists_only_its_worksheets) {
#define STRICT "http://purl.oclc.org/ooxml/officeDocument/relationships"
    svs_buffer book = make_zip((const char *[]){
        "_rels/.rels",
        "<Relationships><Relationship Id='1' Target='/Book.xml' Type='" STRICT
        "/officeDocument'/></Relationships>",
        "_rels/book.xml.rels",
        "<Relationships><Relationship Id='1' Target='a.xml' Type='" STRICT "/worksheet'/>"
        "<Relationship Id='2' Target='chart.xml' Type='" STRICT "/chartsheet'/>"
        "<Relationship Id='3' Target='./b.xml' Type='" STRICT "/worksheet'/></Relationships>",
        "book.xml",
        "<x:workbook xmlns:x='http://purl.oclc.org/ooxml/spreadsheetml/main'><x:sheets>"
        "<x:sheet name='A &amp; B' xmlns:id='" STRICT
        "' id:id='3'/><x:sheet name='Chart' q:id='2'/>"
        "<x:sheet name='Notes' state='veryHidden' q:id='1'/></x:sheets></x:workbook>",
        "b.xml",
        "\xEF\xBB\xBF<x:worksheet><x:dimension ref='A1:XFD1048576'/><x:sheetData><x:row>"
        "<x:c t='inlineStr'><x:is><x:t>id</x:t></x:is></x:c></x:row></x:sheetData></x:worksheet>",
        nullptr});
    const struct svs_workbook_reader *reader = svs_xlsx_reader();
    const svs_limits limits = svs__budget(nullptr).limits;
    workbook *opened;
    ASSERT_OK(
        reader->open((svs_span){book.data, book.size}, nullptr, &limits, &opened, &test_error));
    assert_int_equal(reader->sheet_count(opened), 2);
    assert_string_equal(reader->sheet_name(opened, 0), "A & B");
    assert_true(!reader->sheet_is_hidden(opened, 0) && reader->sheet_is_hidden(opened, 1));
    reader->close(opened);
    assert_book_reads(book, "id");
}

// ---- Refusals -----------------------------------------------------------------------------------

static svs_buffer file_of(const void *start, size_t size, size_t whole_size) {
    return (svs_buffer){.data = memcpy(calloc(whole_size, 1), start, size), .size = whole_size};
}

TEST(other_kinds_of_file_are_named) {
    ASSERT_FAILS(status_of(file_of("\xD0\xCF\x11\xE0", 4, 512)), SVS_UNSUPPORTED, "old .xls");
    static const uint16_t encrypted[] = u"\xCFD0\xE011 EncryptedPackage";
    ASSERT_FAILS(status_of(file_of(encrypted, sizeof encrypted, 512)), SVS_UNSUPPORTED, "password");
    ASSERT_FAILS(status_of(file_of("\3Ann  ", 6, 165)), SVS_SYNTAX, "lock file");
    ASSERT_FAILS(status_of(make_zip((const char *[]){"content.xml", "<a/>", nullptr})),
                 SVS_UNSUPPORTED, "OpenDocument");
    ASSERT_FAILS(status_of(make_zip((const char *[]){"xl/workbook.bin", "x", nullptr})),
                 SVS_UNSUPPORTED, ".xlsb");
}

TEST(damage_is_reported) {
    svs_buffer book = BOOK(.rows = "");
    book.size -= 30;
    ASSERT_FAILS(status_of(book), SVS_SYNTAX, "the end of the file is missing");
    ASSERT_FAILS(status_of(BOOK(.rows = "<row>")), SVS_SYNTAX, "xl/sheet.xml: mismatched tag");
    ASSERT_FAILS(status_of(BOOK(.rows = "<row><c r='B4' t='s'><v>0</v></c></row>")), SVS_SYNTAX,
                 "line 4, column 2: the text of a cell is missing");
    ASSERT_FAILS(status_of(BOOK(.rows = "<row r='1048577'/>")), SVS_SYNTAX, "outside");
    ASSERT_FAILS(status_of(BOOK(.rows = "<row><c r='ZZZZZZZZ1'/></row>")), SVS_SYNTAX, "outside");
    ASSERT_FAILS(
        status_of(BOOK(.after = "<mergeCells><mergeCell ref='A1:A99999999999'/></mergeCells>")),
        SVS_SYNTAX, "outside");
}

static char *repeated(const char *before, const char *text, size_t count, const char *after) {
    svs_buffer buffer = {};
    byte_writer writer = svs__writer(&buffer);
    svs__write_string(&writer, before);
    for (size_t i = 0; i < count; i++) svs__write_string(&writer, text);
    svs__write_format(&writer, "%s", after);
    return buffer.data;
}

static svs_status status_of_rows(char *rows, const char *strings) {
    const svs_status status = status_of(BOOK(.rows = rows, .strings = strings));
    free(rows);
    return status;
}

// The sheet is the zip's first file, so its size is in the first header of each kind.
static svs_buffer declaring(uint32_t size, svs_buffer book) {
    svs__store32(book.data + 22, size);
    svs__store32((char *)memmem(book.data, book.size, "PK\1\2", 4) + 24, size);
    return book;
}

TEST(a_small_file_cannot_ask_for_much_work_or_memory) {
    ASSERT_FAILS(status_of(declaring(1U << 30, BOOK(.rows = ""))), SVS_TOO_LARGE,
                 "expands too far");
    ASSERT_FAILS(status_of(declaring(9, BOOK(.rows = ""))), SVS_SYNTAX, "damaged");
    ASSERT_FAILS(
        status_of(BOOK(.sheet = "<!DOCTYPE w [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><w>&b;</w>")),
        SVS_SYNTAX, "DOCTYPE");
    ASSERT_FAILS(status_of_rows(repeated("", "<a>", 100, ""), ""), SVS_SYNTAX, "too deeply");
    ASSERT_FAILS(status_of_rows(repeated("<a b='", "0123456789", 120'000, "'/>"), ""), SVS_SYNTAX,
                 "over a megabyte");
    ASSERT_FAILS(status_of_rows(repeated("<row><c r='XFD1'><v>1</v></c></row>",
                                         "<row><c><v>1</v></c></row>", 300, ""),
                                ""),
                 SVS_TOO_LARGE, "expands too far");
    ASSERT_FAILS(status_of_rows(repeated("", "<row><c><f/></c></row>", 150'000, ""), ""),
                 SVS_TOO_LARGE, "expands too far");
    svs_buffer tags = {};
    byte_writer writer = svs__writer(&tags);
    for (int i = 0; i < 3000; i++) svs__write_format(&writer, "<tag%d name%d=''/>", i, i);
    ASSERT_FAILS(status_of_rows(tags.data, ""), SVS_SYNTAX, "too many kinds of tag");
    char *long_string = repeated("<si><t>", "0123456789", 3000, "</t></si>");
    ASSERT_FAILS(
        status_of_rows(repeated("", "<row><c t='s'><v>0</v></c></row>", 9000, ""), long_string),
        SVS_TOO_LARGE, "expands too far");
    free(long_string);
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    svs_buffer book = BOOK(.strings = "<si><t>a</t></si>", .styles = "<cellXfs><xf/></cellXfs>",
                           .rows = "<row><c t='s'><v>0</v></c><c><f>A1</f></c></row>",
                           .after = "<mergeCells><mergeCell ref='A1:B2'/></mergeCells>");
    svs_status status = SVS_NO_MEMORY;
    for (size_t fail_at = 1; status != SVS_OK; fail_at++) {
        test_allocator counter;
        sheet_cells sheet;
        status = read_sheet(book, 0, test_allocator_start(&counter, fail_at), &sheet);
        assert_int_equal(status, counter.allocations < fail_at ? SVS_OK : SVS_NO_MEMORY);
        if (status == SVS_OK)
            assert_memory_equal(sheet.merges.items, (&(sheet_range){1, 1, 2, 2}),
                                sizeof(sheet_range));
        svs__sheet_free(&sheet);
        assert_int_equal(counter.live, 0);
    }
    svs_buffer_free(&book);
}

// ---- Real workbooks -----------------------------------------------------------------------------

static unsigned rows_with_cells(const char *csv) {
    unsigned rows = 0;
    for (bool quoted = false, counted = false; *csv; csv++) {
        quoted ^= *csv == '"';
        if (*csv == '\n' && !quoted) counted = false;
        if (counted || *csv == ',' || *csv == '\n') continue;
        counted = true;
        rows++;
    }
    return rows;
}

static unsigned number_before(const char *line, const char *words) {
    const char *at = strstr(line, words);
    assert_non_null(at);
    while (at[-1] != ' ') at--;
    return (unsigned)strtoul(at, nullptr, 10);
}

// Gives how many sheets the folder's SOURCE.txt describes.
static size_t check_samples(const char *folder) {
    svs_buffer source = read_file(path_join(folder, "SOURCE.txt").text);
    svs_buffer book = {};
    size_t checked = 0;
    size_t index = 0;
    for (char *line = strtok(source.data, "\n"); line; line = strtok(nullptr, "\n")) {
        if (strstr(line, ".xlsx | ")) {
            *strchr(line, ' ') = '\0';
            svs_buffer_free(&book);
            book = read_file(path_join(folder, line).text);
            index = 0;
        } else if (strstr(line, "    sheet \"")) {
            sheet_cells sheet;
            ASSERT_OK(read_sheet(book, index++, nullptr, &sheet));
            assert_int_equal(rows_with_cells(sheet.csv.data), number_before(line, " non-empty"));
            assert_int_equal(sheet.row, number_before(line, ") x "));
            assert_int_equal(sheet.width, number_before(line, " columns"));
            assert_int_equal(sheet.merges.count, number_before(line, " merged"));
            assert_int_equal(sheet.flaws.count, 0);
            svs__sheet_free(&sheet);
            checked++;
        }
    }
    svs_buffer_free(&book);
    svs_buffer_free(&source);
    return checked;
}

TEST(every_sample_sheet_has_its_documented_size) {
    assert_int_equal(check_samples(sample_path("xlsx/bakingsheet").text), 14);
    assert_int_equal(check_samples(sample_path("xlsx/luban").text), 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_shared_inline_or_rich_and_lose_their_phonetic_runs),
        cmocka_unit_test(formulas_give_their_saved_results),
        cmocka_unit_test(errors_and_formulas_without_results_are_flaws_with_their_place),
        cmocka_unit_test(t1_numbers_read_as_the_spreadsheet_shows_them),
        cmocka_unit_test(dates_follow_the_number_format_and_the_epoch),
        cmocka_unit_test(random_days_match_the_c_library),
        cmocka_unit_test(a_strict_workbook_with_prefixes_lists_only_its_worksheets),
        cmocka_unit_test(other_kinds_of_file_are_named),
        cmocka_unit_test(damage_is_reported),
        cmocka_unit_test(a_small_file_cannot_ask_for_much_work_or_memory),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(every_sample_sheet_has_its_documented_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
