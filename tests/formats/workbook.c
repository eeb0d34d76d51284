#include "workbook.h"

#include "base/budget.h"

#include <savestone/xlsx.h>
#include <stdio.h>
#include <stdlib.h>
#include <zip.h>

svs_buffer make_zip(const char *const files[]) {
    const test_path path = path_join(scratch_folder().text, "book.zip");
    zip_t *zip = zip_open(path.text, ZIP_CREATE, nullptr);
    assert_non_null(zip);
    for (; *files; files += 2) {
        zip_source_t *source = zip_source_buffer(zip, files[1], strlen(files[1]), 0);
        const zip_int64_t index = zip_file_add(zip, files[0], source, 0);
        assert_int_equal(zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_DEFLATE, 4), 0);
    }
    assert_int_equal(zip_close(zip), 0);
    return read_file(path.text);
}

static char *fill_in(const char *format, const char *first, const char *second) {
    char *text;
    assert_true(asprintf(&text, format, first ? first : "", second ? second : "") >= 0);
    return text;
}

#define RELATIONSHIP(id, type, target)                                                             \
    "<Relationship Id='" id "' Target='" target "' Type='"                                         \
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/" type "'/>"

svs_buffer make_workbook(book_parts parts) {
    char *made[] = {
        fill_in("<workbook>%s<sheets><sheet name='Items' r:id='a'/></sheets></workbook>",
                parts.settings, nullptr),
        fill_in("<worksheet><sheetData>%s</sheetData>%s</worksheet>", parts.rows, parts.after),
        fill_in("<sst>%s</sst>", parts.strings, nullptr),
        fill_in("<styleSheet>%s</styleSheet>", parts.styles, nullptr),
    };
    static const char package_links[] =
        "<Relationships>" RELATIONSHIP("a", "officeDocument", "xl/workbook.xml") "</Relationships>";
    static const char book_links[] = "<Relationships>" RELATIONSHIP("a", "worksheet", "sheet.xml")
        RELATIONSHIP("b", "sharedStrings", "/xl/strings.xml")
            RELATIONSHIP("c", "styles", "../xl/styles.xml") "</Relationships>";
    const svs_buffer book = make_zip(
        (const char *[]){"xl/sheet.xml", parts.sheet ? parts.sheet : made[1], "_rels/.rels",
                         package_links, "xl/_rels/workbook.xml.rels", book_links, "xl/workbook.xml",
                         made[0], "xl/strings.xml", made[2], "xl/styles.xml", made[3], nullptr});
    for (size_t i = 0; i < COUNT_OF(made); i++) free(made[i]);
    return book;
}

svs_status read_sheet(svs_buffer book, size_t index, const svs_allocator *allocator,
                      sheet_cells *sheet) {
    const svs_limits limits = svs__budget(nullptr).limits;
    *sheet = (sheet_cells){.allocator = allocator,
                           .most_bytes = limits.bytes,
                           .most_rows = UINT32_MAX,
                           .most_columns = UINT32_MAX};
    const struct svs_workbook_reader *reader = svs_xlsx_reader();
    workbook *opened;
    svs_status status =
        reader->open((svs_span){book.data, book.size}, allocator, &limits, &opened, &test_error);
    if (status != SVS_OK) return status;
    status = reader->read(opened, index, sheet, &test_error);
    reader->close(opened);
    return status;
}
