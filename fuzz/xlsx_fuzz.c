// The input is a zip, or the XML of a workbook's parts with form feeds between them. Those are
// zipped here, since a checksum would stop every change to a part inside a zip.
#include "base/budget.h"
#include "formats/sheet.h"

#include <savestone/xlsx.h>
#include <stdlib.h>
#include <zip.h>

static void read_workbook(svs_span bytes) {
    const struct svs_workbook_reader *reader = svs_xlsx_reader();
    const svs_limits limits = svs__budget(&(svs_limits){.bytes = 1 << 20}).limits;
    svs_error error;
    workbook *book;
    if (reader->open(bytes, nullptr, &limits, &book, &error) != SVS_OK) return;
    for (size_t i = 0; i < reader->sheet_count(book); i++) {
        sheet_cells sheet = {
            .most_bytes = limits.bytes, .most_rows = 1 << 20, .most_columns = 1 << 14};
        reader->read(book, i, &sheet, &error);
        svs__sheet_free(&sheet);
    }
    reader->close(book);
}

static void read_parts(const uint8_t *data, size_t size) {
    static const char *const names[] = {"_rels/.rels",    "xl/_rels/book.xml.rels", "xl/book.xml",
                                        "xl/strings.xml", "xl/styles.xml",          "xl/sheet.xml"};
    zip_source_t *archive = zip_source_buffer_create(nullptr, 0, 0, nullptr);
    zip_t *zip = zip_open_from_source(archive, ZIP_TRUNCATE, nullptr);
    zip_source_keep(archive);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const uint8_t *end = memchr(data, '\f', size);
        const size_t part_size = end ? (size_t)(end - data) : size;
        zip_file_add(zip, names[i], zip_source_buffer(zip, data, part_size, 0), 0);
        zip_set_file_compression(zip, i, ZIP_CM_STORE, 0);
        if (!end) break;
        size -= part_size + 1;
        data = end + 1;
    }
    zip_stat_t facts;
    if (zip_close(zip) || zip_source_stat(archive, &facts) || zip_source_open(archive)) abort();
    void *bytes = malloc(facts.size);
    read_workbook((svs_span){bytes, (size_t)zip_source_read(archive, bytes, facts.size)});
    free(bytes);
    zip_source_close(archive);
    zip_source_free(archive);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && data[0] == '<') {
        read_parts(data, size);
    } else {
        read_workbook((svs_span){data, size});
    }
    return 0;
}
