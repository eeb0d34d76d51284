// A workbook is a zip of XML parts. This streams a part through callbacks, and bounds what a small
// file can expand to.
#pragma once

#include "base/bytes.h"
#include "base/map.h"

typedef struct xlsx_package {
    struct zip *zip;
    svs_arena *arena;   ///< For whatever lasts as long as the package.
    hash_map names;     ///< Of the elements and attributes in its parts.
    uint64_t allowance; ///< What the parts together, or the cells of one sheet, may expand to.
    uint64_t expanded;
    bool *counted; ///< For each file of the zip: whether it is in `expanded`.
} xlsx_package;

/// Says what the bytes are if they are not a zip. Close the package even after a failure.
[[nodiscard]] svs_status svs__xlsx_open(svs_span bytes, const svs_allocator *allocator,
                                        const svs_limits *limits, xlsx_package *package,
                                        svs_error *error);
void svs__xlsx_close(xlsx_package *package);
bool svs__xlsx_has(const xlsx_package *package, const char *part);

svs_status svs__xlsx_too_large(const xlsx_package *package, svs_error *error);
/// Fails with SVS_SYNTAX.
svs_status svs__xlsx_damaged(svs_error *error, const char *format, ...) SVS_PRINTF(2, 3);

/// Embed it first in the data of a walk. Names come without their prefix, and namespaces are
/// ignored, so transitional and strict workbooks read alike.
typedef struct xml_walk {
    svs_status (*start)(struct xml_walk *walk, const char *name, const char **attributes);
    svs_status (*end)(struct xml_walk *walk); ///< May be null.
    svs_error *error;
    unsigned depth;    ///< Of the element that starts or ends; the root's is 1.
    byte_writer *text; ///< If `start` sets it, it gets the element's text.
} xml_walk;

[[nodiscard]] svs_status svs__xlsx_walk(xlsx_package *package, const char *part, xml_walk *walk);

/// Null if the element lacks it.
const char *svs__xml_attribute(const char **attributes, const char *name);
bool svs__xml_is_true(const char **attributes, const char *name);
/// False unless all of the text is a decimal number that fits.
bool svs__xml_index(const char *text, size_t size, uint32_t *number);
