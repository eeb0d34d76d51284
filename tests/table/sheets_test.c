// Which of a workbook's sheets become a table.
#include "formats/workbook.h"
#include "table/helpers.h"

#include <savestone/xlsx.h>
#include <stdio.h>

#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define SHEET(rows) "<worksheet><sheetData>" rows "</sheetData></worksheet>"
#define TABLE(id, name)                                                                            \
    SHEET("<row>" TEXT("id") TEXT("name") "</row><row>" TEXT(id) TEXT(name) "</row>")
#define LINK(id, type, target) "<Relationship Id='" id "' Target='" target "' Type='/" type "'/>"

static const char NOTES[] = SHEET("<row>" TEXT("Ask before editing") "</row>");

/// The sheets are Items and Monsters.
static test_path write_book(const test_path *folder, const char *name, const char *first,
                            const char *second, const char *second_state) {
    char tabs[200];
    snprintf(tabs, sizeof tabs,
             "<workbook><sheets><sheet name='Items' r:id='a'/>"
             "<sheet name='Monsters' r:id='b' state='%s'/></sheets></workbook>",
             second_state);
    static const char package_links[] = "<R>" LINK("a", "officeDocument", "book.xml") "</R>";
    static const char links[] =
        "<R>" LINK("a", "worksheet", "1.xml") LINK("b", "worksheet", "2.xml") "</R>";
    svs_buffer book =
        make_zip((const char *[]){"_rels/.rels", package_links, "_rels/book.xml.rels", links,
                                  "book.xml", tabs, "1.xml", first, "2.xml", second, nullptr});
    const test_path path = path_join(folder->text, name);
    write_file(path.text, book.data, book.size);
    svs_buffer_free(&book);
    return path;
}

static svs_table *load_book(const char *name, const char *first, const char *second,
                            const char *second_state, const char *sheet) {
    const test_path folder = scratch_folder();
    return svs_table_load(write_book(&folder, name, first, second, second_state).text,
                          OPTIONS(.sheet = sheet, .workbooks = svs_xlsx_reader()), &test_error);
}

TEST(a_sheet_is_chosen_unasked_only_where_that_leaves_no_doubt) {
    static const char axe[] = TABLE("1", "Axe"), orc[] = TABLE("2", "Orc");
    assert_null(load_book("game.xlsx", axe, orc, "visible", nullptr));
    ASSERT_CONTAINS(test_error.message, "(--sheet), or * to join them; its sheets are \"Items\", "
                                        "\"Monsters\"");
    ASSERT_TABLE(load_book("game.xlsx", axe, orc, "visible", "*"),
                 "[{'id':1,'name':'Axe'},{'id':2,'name':'Orc'}]");
    ASSERT_TABLE(load_book("monsters.xlsx", axe, orc, "visible", nullptr),
                 "[{'id':2,'name':'Orc'}]");
    ASSERT_TABLE(load_book("game.xlsx", NOTES, orc, "visible", nullptr), "[{'id':2,'name':'Orc'}]");
    ASSERT_TABLE(load_book("game.xlsx", axe, orc, "hidden", nullptr), "[{'id':1,'name':'Axe'}]");
    assert_null(load_book("game.xlsx", SHEET(""), orc, "hidden", nullptr));
    ASSERT_CONTAINS(test_error.message, "empty, hidden or comments; name one");
}

TEST(a_set_skips_lock_files_and_sees_a_workbook_change_between_its_sheets) {
    const test_path folder = scratch_folder();
    write_book(&folder, "game.xlsx", TABLE("1", "Axe"), TABLE("2", "Orc"), "visible");
    write_text(&folder, "~$game.xlsx", "lock");
    svs_tables *tables = svs_tables_open(
        &(svs_tables_options){folder.text, .defaults.workbooks = svs_xlsx_reader()}, &test_error);
    assert_int_equal(svs_tables_count(tables), 2);
    ASSERT_TABLE(svs_tables_get(tables, "Items", &test_error), "[{'id':1,'name':'Axe'}]");
    write_book(&folder, "game.xlsx", TABLE("1", "Axe"), TABLE("2", "Cave troll"), "visible");
    ASSERT_TABLE(svs_tables_get(tables, "Monsters", &test_error), "[{'id':2,'name':'Cave troll'}]");
    svs_tables_close(tables);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sheet_is_chosen_unasked_only_where_that_leaves_no_doubt),
        cmocka_unit_test(a_set_skips_lock_files_and_sees_a_workbook_change_between_its_sheets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
