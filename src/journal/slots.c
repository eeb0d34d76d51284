// Slots by name: their files, and the listing.
#include "journal/state.h"

#include "base/error.h"

#include <stdlib.h>

static constexpr char slot_extension[] = ".sav";

enum { MOST_SLOT_FILE_SIZE = sizeof(file_name) - 1 - 30 };

file_name svs__slot_sibling(const char *file, const char *suffix) {
    file_name name;
    const size_t size = strnlen(file, sizeof name.text - 1);
    const size_t extra = strnlen(suffix, sizeof name.text - 1 - size);
    memcpy(name.text, file, size);
    memcpy(name.text + size, suffix, extra);
    name.text[size + extra] = '\0';
    return name;
}

svs_status svs__check_slot_file(const char *file, svs_error *error) {
    if (!file[0] || strchr(file, '/')) {
        return svs_fail(error, SVS_MISUSE, "a slot's file needs a name, without a folder");
    }
    if (strlen(file) <= MOST_SLOT_FILE_SIZE) return SVS_OK;
    return svs_fail(error, SVS_TOO_LARGE, "the name of a slot's file may have at most %d bytes",
                    MOST_SLOT_FILE_SIZE);
}

svs_status svs__slot_file(const char *name, file_name *file, svs_error *error) {
    if (!name || !name[0]) return svs_fail(error, SVS_MISUSE, "a slot needs a name");
    char escaped[3 * sizeof file->text]; // Room for any name that passes, so nothing is allocated.
    svs_buffer buffer = {.data = escaped, .capacity = sizeof escaped};
    byte_writer writer = svs__writer(&buffer);
    if (strlen(name) <= MOST_SLOT_FILE_SIZE) svs__write_file_name(&writer, name, true);
    if (buffer.size == 0 || buffer.size + strlen(slot_extension) > MOST_SLOT_FILE_SIZE) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "the slot's name is too long for a file; choose a shorter one");
    }
    escaped[buffer.size] = '\0';
    *file = svs__slot_sibling(escaped, slot_extension);
    return SVS_OK;
}

// Cuts `ending` off, if something stays.
static bool cut_ending(file_name *name, const char *ending) {
    const size_t size = strlen(name->text);
    const size_t cut = strlen(ending);
    if (size <= cut || strcmp(name->text + size - cut, ending) != 0) return false;
    name->text[size - cut] = '\0';
    return true;
}

bool svs__slot_name(const char *file, file_name *name) {
    file_name stem = svs__slot_sibling(file, "");
    if (!cut_ending(&stem, slot_extension)) return false;
    if (!svs__read_file_name(stem.text, name)) *name = stem;
    return true;
}

// ---- Listing ------------------------------------------------------------------------------------

// False for all but a .sav or its mirror. macOS puts "._" files beside others on some disks.
static bool describe_slot(const char *name, listed_slot *slot) {
    slot->file = svs__slot_sibling(name, "");
    cut_ending(&slot->file, MIRROR_SUFFIX);
    return strncmp(name, "._", 2) != 0 && svs__slot_name(slot->file.text, &slot->name);
}

typedef struct slot_search {
    const char *name;
    file_name own_file;
    file_name other_file;
    bool has_own_file;
} slot_search;

static svs_status match_slot(void *context, const char *name) {
    slot_search *search = context;
    listed_slot slot;
    if (!describe_slot(name, &slot) || strcmp(slot.name.text, search->name) != 0) return SVS_OK;
    if (strcmp(slot.file.text, search->own_file.text) == 0) {
        search->has_own_file = true;
    } else {
        search->other_file = slot.file;
    }
    return SVS_OK;
}

svs_status svs__slot_find(const svs_backend *backend, const char *name, file_name *file,
                          svs_error *error) {
    TRY(svs__slot_file(name, file, error));
    if (strcmp(file->text, svs__slot_sibling(name, slot_extension).text) == 0) return SVS_OK;
    slot_search search = {.name = name, .own_file = *file};
    TRY(backend->list(backend->context, match_slot, &search, error));
    if (!search.has_own_file && search.other_file.text[0]) *file = search.other_file;
    return SVS_OK;
}

typedef struct slot_listing {
    const svs_allocator *allocator;
    listed_slots *slots;
    svs_error *error;
} slot_listing;

static svs_status add_slot(void *context, const char *name) {
    const slot_listing *listing = context;
    listed_slot slot;
    if (!describe_slot(name, &slot) || LIST_PUSH(listing->allocator, listing->slots, slot)) {
        return SVS_OK;
    }
    return svs__no_memory(listing->error);
}

static int compare_listed_slots(const void *first, const void *second) {
    const listed_slot *a = first;
    const listed_slot *b = second;
    const int order = strcmp(a->name.text, b->name.text);
    return order ? order : strcmp(a->file.text, b->file.text);
}

svs_status svs__slots_list(const journal_options *options, listed_slots *slots, svs_error *error) {
    const svs_backend *backend = options->backend;
    slot_listing listing = {&options->allocator, slots, error};
    TRY(svs__in_file(backend->list(backend->context, add_slot, &listing, error), backend->location,
                     error));
    if (slots->count == 0) return SVS_OK;
    qsort(slots->items, slots->count, sizeof *slots->items, compare_listed_slots);
    size_t kept = 1;
    for (size_t i = 1; i < slots->count; i++) {
        if (compare_listed_slots(&slots->items[kept - 1], &slots->items[i]) != 0) {
            slots->items[kept++] = slots->items[i];
        }
    }
    slots->count = kept;
    return SVS_OK;
}

svs_status svs__slot_exists(const svs_backend *backend, const char *file, svs_error *error) {
    TRY(svs__check_slot_file(file, error));
    svs_file_info info;
    svs_error fault;
    svs_status status = svs__file_info(backend, file, &info, &fault);
    if (status == SVS_ABSENT) {
        status =
            svs__file_info(backend, svs__slot_sibling(file, MIRROR_SUFFIX).text, &info, &fault);
    }
    if (status == SVS_ABSENT) svs_fail(&fault, status, "there is no such save");
    if (status != SVS_OK && error) *error = fault;
    return svs__in_file(status, file, error);
}
