// Finds the tables in a set's folders or its pack. Folder 0 is the base; the others are overlays.
#include "base/hash.h"
#include "formats/system.h"
#include "table/set.h"
#include "value/scalar.h"

static const char MANIFEST_NAME[] = "tables.json";

static const char *folder_at(const svs_tables_options *set, size_t index) {
    return index ? set->overlays[index - 1] : set->folder;
}

static const char *join_path(const svs_allocator *arena, const char *folder, const char *name,
                             const char *extension) {
    const size_t length = strlen(folder);
    const size_t size = length + strlen(name) + strlen(extension) + 2;
    char *path = svs__allocate(arena, size);
    if (path)
        snprintf(path, size, "%s%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "",
                 name, extension);
    return path;
}

uint64_t svs__stamp_of(const svs_files *files, const char *path) {
    if (!files) return svs__file_stamp(path);
    if (files->stamp) return files->stamp(files->context, path);
    svs_span bytes = {};
    svs_error error;
    const svs_status status = files->read(files->context, path, &bytes, &error);
    if (status != SVS_OK) return status != SVS_ABSENT; // Loading it will say what is wrong.
    const uint64_t stamp = svs__hash(bytes.data, bytes.size, 0) | 1;
    if (files->release) files->release(files->context, bytes);
    return stamp;
}

typedef struct file_list {
    const svs_allocator *arena;
    LIST_OF(const char *) names;
    bool failed;
} file_list;

static void note_file(void *context, const char *name) {
    file_list *list = context;
    if (*name == '.' || *name == '~') return; // Editors' locks and copies.
    name = svs__copy_string(list->arena, name);
    list->failed |= !name || !LIST_PUSH(list->arena, &list->names, name);
}

static svs_status list_files(const svs_tables_options *set, size_t index, file_list *list,
                             svs_error *error) {
    const svs_files *files = set->defaults.files;
    const char *folder = folder_at(set, index);
    if (files && !files->list) return SVS_OK;
    svs_fail(error, SVS_UNREACHABLE, "the folder %s could not be listed", folder);
    const svs_status status =
        files ? files->list(files->context, folder, note_file, list, error)
              : svs__list_folder(*folder ? folder : ".", note_file, list, error);
    if (list->failed) return svs__no_memory(error);
    return status == SVS_ABSENT && index ? SVS_OK : status;
}

uint64_t svs__stamp_folders(const svs_tables_options *set, const svs_allocator *arena) {
    const svs_files *files = set->defaults.files;
    uint64_t sum = set->pack ? svs__stamp_of(files, set->pack) : 0;
    for (size_t i = set->pack != nullptr; i <= set->overlay_count; i++) {
        file_list list = {.arena = arena};
        svs_error ignored; // A folder that cannot be listed looks empty, and the reload says why.
        (void)list_files(set, i, &list, &ignored);
        for (size_t j = 0; j < list.names.count; j++) {
            if (!svs__has_extension(list.names.items[j], "csv, tsv, txt, xlsx, xlsm, json"))
                continue;
            const char *path = join_path(arena, folder_at(set, i), list.names.items[j], "");
            if (path) sum += svs__hash(path, strlen(path), svs__stamp_of(files, path));
        }
    }
    return sum;
}

static bool is_named(svs_span name, const char *other) {
    return strlen(other) == name.size && memcmp(name.data, other, name.size) == 0;
}

typedef LIST_OF(size_t) place_list;

static place_list places_of(const hash_map *map, svs_span name) {
    const map_entry *entry = svs__map_find(map, name.data, name.size);
    return entry ? *(place_list *)entry->pointer : (place_list){};
}

static bool add_place(hash_map *map, svs_span name, size_t place) {
    bool added;
    map_entry *entry = svs__map_insert(map, name.data, name.size, &added);
    if (entry && added)
        entry->pointer = svs__allocate_zeroed(map->allocator, 1, sizeof(place_list));
    place_list *list = entry ? entry->pointer : nullptr;
    if (!list) return false;
    return (list->count && list->items[list->count - 1] == place) ||
           LIST_PUSH(map->allocator, list, place);
}

static bool index_entries(table_catalog *catalog) {
    hash_map *map = &catalog->entry_places;
    bool ok = true;
    for (size_t i = 0; ok && i < catalog->manifest.count; i++) {
        const manifest_entry *e = &catalog->manifest.items[i];
        const char *name = e->name ? e->name : "";
        ok = add_place(map, svs__span_of(name), i) && add_place(map, svs__file_stem(name), i) &&
             (!e->file || add_place(map, svs__file_stem(e->file), i));
    }
    return ok;
}

bool svs__manifest_options(const svs_tables_options *set, const table_catalog *catalog,
                           const char *name, const svs_allocator *arena,
                           svs_table_options *options) {
    *options =
        (svs_table_options){.files = set->defaults.files, .allocator = set->defaults.allocator};
    const manifest_entry *first = catalog->manifest.items;
    place_list places = places_of(&catalog->entry_places, svs__span_of(""));
    bool ok = true;
    for (size_t i = 0; i < places.count; i++) {
        const manifest_entry *e = &first[places.items[i]];
        if (!e->name) ok = ok && svs__add_options(arena, options, &e->options);
    }
    ok = ok && svs__add_options(arena, options, &set->defaults);
    const bool is_file = svs__has_extension(name, "csv, tsv, txt, xlsx, xlsm");
    places = places_of(&catalog->entry_places, svs__file_stem(name));
    for (size_t i = 0; i < places.count; i++) {
        const manifest_entry *e = &first[places.items[i]];
        if (!e->name) continue;
        const bool by_file = is_file && (e->file ? strcmp(e->file, name) == 0 && !e->options.sheet
                                                 : is_named(svs__file_stem(name), e->name));
        if (by_file || strcmp(e->name, name) == 0)
            ok = ok && svs__add_options(arena, options, &e->options);
    }
    return ok;
}

typedef struct catalog_scan {
    const svs_tables_options *set;
    table_catalog *catalog;
    const svs_allocator *arena;
    size_t folder;
    svs_error *error;
} catalog_scan;

static svs_status add_source(const catalog_scan *scan, svs_span name, table_part part) {
    const table_source source = {svs__copy_bytes(scan->arena, name.data, name.size), scan->folder,
                                 part};
    const bool ok =
        source.name && part.file && LIST_PUSH(scan->arena, &scan->catalog->sources, source);
    return ok ? SVS_OK : svs__no_memory(scan->error);
}

/// Whether the manifest makes a table of this file, or of this sheet of it.
static bool is_claimed(const catalog_scan *scan, const char *file, const char *sheet) {
    const place_list places = places_of(&scan->catalog->entry_places, svs__file_stem(file));
    for (size_t i = 0; i < places.count; i++) {
        const manifest_entry *e = &scan->catalog->manifest.items[places.items[i]];
        const char *sheets = e->options.sheet;
        if (e->file && strcmp(e->file, file) == 0 &&
            (!sheets || *sheets == '*' ||
             (sheet && svs__names_include_loosely(sheets, svs__span_of(sheet))))) {
            return true;
        }
    }
    return false;
}

/// Makes the sources from `first` on share one opening of their workbook.
static svs_status share_workbook(const catalog_scan *scan, size_t first) {
    table_catalog *catalog = scan->catalog;
    if (scan->set->defaults.files) return SVS_OK;
    held_workbook *held = svs__allocate(scan->arena, sizeof *held);
    if (!held) return svs__no_memory(scan->error);
    *held = (held_workbook){.sheets_left = catalog->sources.count - first, .next = catalog->held};
    catalog->held = held;
    for (size_t i = first; i < catalog->sources.count; i++)
        catalog->sources.items[i].part.held = held;
    return SVS_OK;
}

static svs_status add_sheets(const catalog_scan *scan, const table_file *book, const char *file,
                             const char *path, const svs_table_options *options) {
    table_catalog *catalog = scan->catalog;
    const size_t before = catalog->sources.count;
    const table_dialect *dialect = svs__dialect(options->dialect);
    size_t tables = 0;
    for (size_t i = 0; i < book->reader->sheet_count(book->book); i++) {
        const char *sheet = svs__copy_string(scan->arena, book->reader->sheet_name(book->book, i));
        if (!sheet) return svs__no_memory(scan->error);
        bool is_table;
        TRY(svs__is_table_sheet(book, i, options, &is_table, scan->error));
        if (!is_table || (dialect && dialect->header == HEADER_STACKED && strchr(sheet, '.')))
            continue;
        tables++;
        if (!is_claimed(scan, file, sheet))
            TRY(add_source(scan, svs__span_of(sheet), (table_part){.file = path, .sheet = sheet}));
    }
    if (tables > 1) return share_workbook(scan, before);
    if (tables == 1 && catalog->sources.count == before) return SVS_OK;
    catalog->sources.count = before;
    return add_source(scan, svs__file_stem(file), (table_part){.file = path});
}

static svs_status add_file(const catalog_scan *scan, const char *file) {
    if (!svs__has_extension(file, "csv, tsv, txt, xlsx, xlsm") || is_claimed(scan, file, nullptr))
        return SVS_OK;
    svs_table_options options;
    const table_part part = {
        .file = join_path(scan->arena, folder_at(scan->set, scan->folder), file, "")};
    if (!part.file ||
        !svs__manifest_options(scan->set, scan->catalog, file, scan->arena, &options)) {
        return svs__no_memory(scan->error);
    }
    // Most text files are no tables, but Game Framework's are.
    if (svs__has_extension(file, "txt") &&
        svs__dialect(options.dialect) != svs__dialect("gameframework"))
        return SVS_OK;
    if (!svs__has_extension(file, "xlsx, xlsm") || options.sheet)
        return add_source(scan, svs__file_stem(file), part);
    table_file book;
    svs_status status = svs__open_table_file(&part, &options, &book, scan->error);
    if (status == SVS_OK && book.reader) {
        status = add_sheets(scan, &book, file, part.file, &options);
    } else if (status != SVS_NO_MEMORY) { // Loading it will say what is wrong.
        status = add_source(scan, svs__file_stem(file), part);
    }
    svs__close_table_file(&book);
    return status;
}

static bool leaves_folder(const char *name) { return strstr(name, "../") || strstr(name, "..\\"); }

static svs_status add_folder(const catalog_scan *scan) {
    for (size_t i = 0; i < scan->catalog->manifest.count; i++) {
        const manifest_entry *e = &scan->catalog->manifest.items[i];
        if (!e->file) continue;
        const table_part part = {
            .file = join_path(scan->arena, folder_at(scan->set, scan->folder), e->file, "")};
        if (!part.file || svs__stamp_of(scan->set->defaults.files, part.file))
            TRY(add_source(scan, svs__span_of(e->name), part));
    }
    file_list list = {.arena = scan->arena};
    TRY(list_files(scan->set, scan->folder, &list, scan->error));
    for (size_t i = 0; i < list.names.count; i++) TRY(add_file(scan, list.names.items[i]));
    return SVS_OK;
}

static svs_status read_whole(const catalog_scan *scan, const char *path, table_file *file,
                             svs_span *bytes) {
    const svs_table_options *options = &scan->set->defaults;
    scan->catalog->stamp =
        svs__hash(&scan->catalog->stamp, sizeof(uint64_t), svs__stamp_of(options->files, path));
    svs_status status =
        svs__open_table_file(&(table_part){.file = path}, options, file, scan->error);
    if (status == SVS_OK)
        status = svs__read_whole_input(&file->input, &file->holder, bytes, scan->error);
    if (file->input.file) fclose(file->input.file);
    file->input.file = nullptr;
    return svs__in_file(status, path, scan->error);
}

static svs_status add_manifest(const catalog_scan *scan) {
    const char *path =
        join_path(scan->arena, folder_at(scan->set, scan->folder), MANIFEST_NAME, "");
    if (!path) return svs__no_memory(scan->error);
    table_file file;
    svs_span json;
    manifest_entries *entries = &scan->catalog->manifest;
    const size_t before = entries->count;
    svs_status status = read_whole(scan, path, &file, &json);
    if (status == SVS_OK)
        status = svs__read_manifest(json, path, scan->arena, entries, scan->error);
    svs__close_table_file(&file);
    for (size_t i = before; status == SVS_OK && i < entries->count; i++) {
        if (!entries->items[i].file || !leaves_folder(entries->items[i].file)) continue;
        svs_fail(scan->error, SVS_MISMATCH, "the file %s is outside the folder",
                 entries->items[i].file);
        return svs__in_file(SVS_MISMATCH, path, scan->error);
    }
    // A mod's defaults would change how the game's own files are read.
    if (status == SVS_OK && scan->folder) entries->items[before].options = (svs_table_options){};
    return status == SVS_ABSENT ? SVS_OK : status;
}

/// A pack is its magic, a version, each table's name and grid, and a checksum of all that.
static svs_status add_pack(const catalog_scan *scan) {
    const char *path = scan->set->pack;
    svs_span bytes;
    TRY(read_whole(scan, path, &scan->catalog->pack, &bytes));
    if (bytes.size < 20 || memcmp(bytes.data, PACK_MAGIC, sizeof PACK_MAGIC) != 0) {
        return svs_fail(scan->error, SVS_DAMAGED, "is not a pack of tables");
    }
    bytes.size -= sizeof(uint64_t);
    byte_reader in = svs__reader(bytes);
    in.failed = svs__load64(in.next + bytes.size) != svs__hash(bytes.data, bytes.size, 0);
    svs__read(&in, sizeof PACK_MAGIC);
    if (svs__read32(&in) > PACK_VERSION && !in.failed)
        return svs_fail(scan->error, SVS_NEWER, "was made by a newer savestone");
    while (in.left && !in.failed) {
        const svs_span name = svs__read_sized(&in);
        const svs_span grid = svs__read_sized(&in);
        const size_t size = strlen(path) + name.size + sizeof "[]";
        char *label = svs__allocate(scan->arena, size);
        if (label) snprintf(label, size, "%s[%.*s]", path, SHOWN(name));
        TRY(add_source(scan, name, (table_part){.file = label, .bytes = grid, .packed = true}));
    }
    return in.failed ? svs_fail(scan->error, SVS_DAMAGED, "the pack is damaged; make it again")
                     : SVS_OK;
}

svs_status svs__read_catalog(const svs_tables_options *set, table_catalog *catalog,
                             svs_error *error) {
    *catalog = (table_catalog){.arena = svs_arena_create(set->defaults.allocator)};
    if (!catalog->arena) return svs__no_memory(error);
    catalog_scan scan = {set, catalog, svs_arena_allocator(catalog->arena), 0, error};
    if (set->pack) TRY(svs__in_file(add_pack(&scan), set->pack, error));
    const size_t first = set->pack != nullptr;
    for (scan.folder = first; scan.folder <= set->overlay_count; scan.folder++)
        TRY(add_manifest(&scan));
    catalog->entry_places.allocator = catalog->source_places.allocator = scan.arena;
    if (!index_entries(catalog)) return svs__no_memory(error);
    for (scan.folder = first; scan.folder <= set->overlay_count; scan.folder++)
        TRY(add_folder(&scan));
    for (size_t i = 0; i < catalog->sources.count; i++) {
        if (!add_place(&catalog->source_places, svs__span_of(catalog->sources.items[i].name), i))
            return svs__no_memory(error);
    }
    return SVS_OK;
}

void svs__free_catalog(table_catalog *catalog) {
    svs__close_table_file(&catalog->pack);
    for (held_workbook *held = catalog->held; held; held = held->next)
        svs__close_table_file(&held->file);
    svs_arena_destroy(catalog->arena);
}

/// For what is not listed: a file by its full name, a text file, or any where there is no `list`.
static svs_status probe(const svs_tables_options *set, size_t folder, const char *name,
                        const svs_allocator *arena, part_list *parts, svs_error *error) {
    static const char *const extensions[] = {".csv", ".tsv", ".xlsx", ".txt", ""};
    const bool has_dot = strchr(name, '.');
    for (size_t i = 0; i < COUNT_OF(extensions) - (!has_dot && folder); i++) {
        if (i == 3 && parts->count && !svs__has_extension(parts->items->file, "txt")) continue;
        const table_part part = {.file =
                                     join_path(arena, folder_at(set, folder), name, extensions[i])};
        if (part.file && !svs__stamp_of(set->defaults.files, part.file)) continue;
        return part.file && LIST_PUSH(arena, parts, part) ? SVS_OK : svs__no_memory(error);
    }
    return SVS_OK;
}

svs_status svs__find_parts(const svs_tables_options *set, const table_catalog *catalog,
                           const char *name, const svs_allocator *arena, part_list *parts,
                           svs_error *error) {
    const place_list places = places_of(&catalog->source_places, svs__span_of(name));
    for (size_t folder = 0; folder <= set->overlay_count; folder++) {
        const table_part *found = nullptr;
        for (size_t i = 0; i < places.count; i++) {
            const table_source *source = &catalog->sources.items[places.items[i]];
            if (source->folder != folder) continue;
            if (found) {
                return svs_fail(
                    error, SVS_EXISTS,
                    "both %s and %s hold a table \"%s\"; remove one, or name them apart in %s",
                    found->file, source->part.file, name, MANIFEST_NAME);
            }
            found = &source->part;
        }
        if (found && !LIST_PUSH(arena, parts, *found)) return svs__no_memory(error);
        if (!found && (folder || !set->pack) && !leaves_folder(name))
            TRY(probe(set, folder, name, arena, parts, error));
    }
    if (parts->count) return SVS_OK;
    const char *where = set->pack ? set->pack : set->folder;
    return svs_fail(error, SVS_ABSENT, "there is no table \"%s\" in %s", name,
                    *where ? where : "the current folder");
}
