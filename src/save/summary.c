#include "save/summary.h"

#include "base/bytes.h"
#include "base/error.h"

#include <savestone/slots.h>
#include <stdlib.h>

enum { SUMMARY_FORMAT = 1, LARGEST_SUMMARY = 16 * 1024 * 1024 };

// ---- Bytes --------------------------------------------------------------------------------------

static void write_summary_string(byte_writer *writer, const char *string) {
    svs__write_string(writer, string ? string : "");
    svs__write_byte(writer, 0);
}

svs_status svs__summary_body(const svs_summary *summary, const svs_allocator *allocator,
                             journal_chunk **body, svs_error *error) {
    *body = nullptr;
    if (!summary) return SVS_OK;
    if ((summary->field_count && !summary->fields) ||
        (summary->thumbnail.size && !summary->thumbnail.data))
        return svs_fail(error, SVS_MISUSE, "the summary's fields or thumbnail are null");

    svs_buffer bytes = {.allocator = *allocator};
    byte_writer writer = svs__writer(&bytes);
    svs__write(&writer, &summary->play_seconds, sizeof summary->play_seconds);
    write_summary_string(&writer, summary->title);
    write_summary_string(&writer, summary->scene);
    svs__write_varint(&writer, summary->field_count);
    for (size_t i = 0; i < summary->field_count; i++) {
        write_summary_string(&writer, summary->fields[i].name);
        write_summary_string(&writer, summary->fields[i].value);
    }
    svs__write_sized(&writer, summary->thumbnail.data, summary->thumbnail.size);
    svs_status status = svs__writer_finish(&writer, error);
    if (status == SVS_OK && bytes.size > LARGEST_SUMMARY)
        status = svs_fail(error, SVS_TOO_LARGE,
                          "the summary has %zu bytes, and at most %d are allowed. Use a smaller "
                          "thumbnail",
                          bytes.size, LARGEST_SUMMARY);
    if (status == SVS_OK) *body = svs__chunk_take(&bytes);
    if (status == SVS_OK && !*body) status = svs__no_memory(error);
    svs_buffer_free(&bytes);
    return status;
}

svs_status svs__write_summary(uint64_t order, const journal_chunk *body, svs_buffer *summary,
                              svs_error *error) {
    byte_writer writer = svs__writer(summary);
    svs__write_byte(&writer, SUMMARY_FORMAT);
    svs__write64(&writer, order);
    if (body) svs__write(&writer, svs__chunk_bytes(body).data, svs__chunk_bytes(body).size);
    return svs__writer_finish(&writer, error);
}

uint64_t svs__split_summary(svs_span summary, svs_span *body) {
    byte_reader reader = svs__reader(summary);
    const bool known = svs__read_byte(&reader) == SUMMARY_FORMAT;
    const uint64_t order = svs__read64(&reader);
    *body = (svs_span){reader.next, known && reader.left <= LARGEST_SUMMARY ? reader.left : 0};
    return known ? order : 0;
}

static const char *read_summary_string(byte_reader *reader) {
    const uint8_t *end = memchr(reader->next, 0, reader->left);
    const uint8_t *string = svs__read(reader, end ? (size_t)(end - reader->next) + 1 : UINT64_MAX);
    return string ? (const char *)string : "";
}

/// Points `summary` into `body`. With no `fields` to fill, it only counts them. A body that does
/// not parse is empty: a bad caption must not keep a good save from loading.
static svs_summary read_summary_body(svs_span body, svs_custom_field *fields) {
    byte_reader reader = svs__reader(body);
    svs_summary summary = {};
    const uint64_t seconds = svs__read64(&reader);
    memcpy(&summary.play_seconds, &seconds, sizeof seconds);
    summary.title = read_summary_string(&reader);
    summary.scene = read_summary_string(&reader);
    for (uint64_t left = svs__read_varint(&reader); left > 0 && !reader.failed; left--) {
        svs_custom_field field;
        field.name = read_summary_string(&reader);
        field.value = read_summary_string(&reader);
        if (fields) fields[summary.field_count] = field;
        summary.field_count++;
    }
    summary.fields = fields;
    summary.thumbnail = svs__read_sized(&reader);
    return reader.failed ? (svs_summary){.title = "", .scene = ""} : summary;
}

const char *svs_summary_field(const svs_summary *summary, const char *name) {
    for (size_t i = 0; summary && name && i < summary->field_count; i++)
        if (strcmp(summary->fields[i].name, name) == 0) return summary->fields[i].value;
    return nullptr;
}

// ---- One save -----------------------------------------------------------------------------------

/// The one block that an svs_save_info owns, through its `reserved[0]`. Text follows the fields.
typedef struct save_details {
    uint64_t order;
    const char *file;
    svs_custom_field fields[];
} save_details;

static const save_details *details_of(const svs_save_info *info) { return info->reserved[0]; }

svs_status svs__describe_save(const svs_allocator *allocator, const char *name, const char *file,
                              const journal_generation *generation, svs_save_info *info,
                              svs_error *error) {
    if (!file) file = "";
    svs_span body;
    const uint64_t order = svs__split_summary(generation->summary, &body);
    const size_t field_count = read_summary_body(body, nullptr).field_count;
    const size_t name_size = strlen(name) + 1, file_size = strlen(file) + 1;
    save_details *details =
        svs__allocate(allocator, sizeof *details + (field_count * sizeof(svs_custom_field)) +
                                     name_size + file_size + body.size);
    if (!details) return svs__no_memory(error);

    char *text = (char *)(details->fields + field_count);
    details->order = order;
    details->file = memcpy(text + name_size, file, file_size);
    body.data = memcpy(text + name_size + file_size, body.data, body.size);
    *info =
        (svs_save_info){.name = memcpy(text, name, name_size),
                        .version = generation->version,
                        .generation = generation->id.generation,
                        .time = generation->time,
                        .stable = generation->stable,
                        .pinned = generation->pinned,
                        .new_game = generation->new_game,
                        .encrypted = generation->encrypted,
                        .summary = read_summary_body(body, field_count ? details->fields : nullptr),
                        .reserved = {details}};
    return SVS_OK;
}

void svs__free_save_info(const svs_allocator *allocator, svs_save_info *info) {
    svs__release(allocator, details_of(info));
    *info = (svs_save_info){};
}

const char *svs__save_file(const svs_save_info *info) {
    return details_of(info) ? details_of(info)->file : "";
}

// ---- Lists --------------------------------------------------------------------------------------

typedef struct save_list {
    svs_saves shown;
    svs_allocator allocator;
    LIST_OF(svs_save_info) all;
} save_list;

svs_saves *svs__saves_create(const svs_allocator *allocator) {
    save_list *list = svs__allocate_zeroed(allocator, 1, sizeof *list);
    if (!list) return nullptr;
    list->allocator = *allocator;
    return &list->shown;
}

svs_status svs__saves_add(svs_saves *saves, const char *name, const char *file,
                          const journal_generation *generation, svs_status status,
                          svs_error *error) {
    save_list *list = (save_list *)saves;
    if (!LIST_RESERVE(&list->allocator, &list->all, 1)) return svs__no_memory(error);
    saves->items = list->all.items;
    svs_save_info *info = &list->all.items[list->all.count];
    TRY(svs__describe_save(&list->allocator, name, file, generation, info, error));
    info->status = status;
    saves->count = ++list->all.count;
    return SVS_OK;
}

static int compare_saves(const void *a, const void *b) {
    const svs_save_info *first = a, *second = b;
    const uint64_t first_order = details_of(first)->order, second_order = details_of(second)->order;
    if (first_order != second_order) return first_order > second_order ? -1 : 1;
    return strcmp(first->name, second->name);
}

uint64_t svs__saves_sort(svs_saves *saves) {
    if (saves->count == 0) return 0;
    qsort(((save_list *)saves)->all.items, saves->count, sizeof *saves->items, compare_saves);
    return details_of(&saves->items[0])->order;
}

void svs_saves_free(svs_saves *saves) {
    if (!saves) return;
    save_list *list = (save_list *)saves;
    const svs_allocator allocator = list->allocator;
    for (size_t i = 0; i < list->all.count; i++)
        svs__free_save_info(&allocator, &list->all.items[i]);
    svs__release(&allocator, list->all.items);
    svs__release(&allocator, list);
}
