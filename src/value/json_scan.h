// JSON as a stream of items, from text or from an svs_any, so that one piece of code fills values
// from both and text needs no tree.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"
#include "value/lifetime.h"
#include "value/number.h"

typedef struct json_item {
    /// From text, a list or an object has its count but no parts, and a string is borrowed.
    svs_any any;
    const char *start; ///< Where it is in the text; null if it is from an svs_any.
    bool is_decimal;   ///< A number from text. Its kind is then SVS_ANY_FLOAT, with no value.
    decimal_number decimal;
} json_item;

typedef LIST_OF(uint32_t) comma_counts;

typedef struct json_scanner {
    filling *f;
    const char *text;
    const char *next;
    const char *end;
    const char *fault;    ///< The place of the first failure.
    comma_counts commas;  ///< Directly inside each array and object, in the order that they open.
    size_t opened;        ///< How many have.
    svs_buffer unescaped; ///< Never moves, so every string lasts as long as the scanner.
} json_scanner;

typedef svs_status json_consumer(json_scanner *s, const json_item *item, void *context);

/// Gives the one value of `json` to `consume`, and adds the line and column to a failure. A syntax
/// error anywhere in the text is reported in preference to the consumer's own.
[[nodiscard]] svs_status svs__scan_json(filling *f, svs_span json, json_consumer *consume,
                                        void *context);

static inline size_t svs__item_count(const json_item *item) {
    return item->any.kind == SVS_ANY_LIST ? item->any.list.count : item->any.object.count;
}

/// A consumer takes each part of a list or an object in order, and then closes it.
[[nodiscard]] svs_status svs__json_element(json_scanner *s, const json_item *list, size_t index,
                                           json_item *element);
[[nodiscard]] svs_status svs__json_member(json_scanner *s, const json_item *object, size_t index,
                                          svs_span *key, json_item *value);
[[nodiscard]] svs_status svs__json_close(json_scanner *s, const json_item *container);
/// Takes all of an item, and only checks its syntax.
[[nodiscard]] svs_status svs__json_skip(json_scanner *s, const json_item *item);

[[nodiscard]] svs_status svs__json_from_any(json_scanner *s, const svs_any *any, json_item *item);

/// Makes `item` the place of a failure that has none yet.
static inline svs_status svs__at_item(svs_status status, json_scanner *s, const json_item *item) {
    if (status != SVS_OK && !s->fault) s->fault = item->start;
    return status;
}

/// Counts commas, so that each list can be allocated at its final size before it is read. The
/// counts are right as far as the text is valid and at most `depth` deep. False if out of memory.
[[nodiscard]] bool svs__count_commas(svs_span json, uint32_t depth, const svs_allocator *allocator,
                                     comma_counts *counts);

/// Fills a blank value from an item.
[[nodiscard]] svs_status svs__fill_from_item(json_scanner *s, const json_item *item,
                                             svs_value blank);
/// The same for a whole element of `map`, whose key is given as text beside the item.
[[nodiscard]] svs_status svs__fill_keyed(json_scanner *s, const json_item *item,
                                         const svs_type *map, svs_span key, svs_value blank);
/// The same for an `any`, and for what has no parts.
[[nodiscard]] svs_status svs__fill_any_from_item(json_scanner *s, const json_item *item,
                                                 svs_any *blank);
[[nodiscard]] svs_status svs__fill_leaf(filling *f, const json_item *item, svs_value blank);
/// Fails with SVS_MISMATCH, saying what was found and what was wanted.
svs_status svs__refuse_item(const json_item *item, const svs_type *type, svs_error *error);

/// Parses a JSON file into `arena`.
[[nodiscard]] svs_status svs__parse_json_file(svs_span file, const svs_read_options *options,
                                              svs_arena *arena, svs_any *any, svs_error *error);
