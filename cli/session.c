#include "session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32
static const char separators[] = "/\\:";
#else
static const char separators[] = "/";
#endif

/// The library's default limit on a file.
constexpr size_t largest_input = (size_t)2 << 30;

static exit_status read_stream(FILE *file, const char *path, size_t limit, svs_buffer *contents) {
    do {
        if (contents->size + 1 >= contents->capacity) {
            const size_t capacity = contents->capacity + contents->capacity / 2 + 65536;
            char *larger = realloc(contents->data, capacity);
            if (!larger) return fail("%s: out of memory", path);
            contents->data = larger;
            contents->capacity = capacity;
        }
        contents->size += fread(contents->data + contents->size, 1,
                                contents->capacity - contents->size - 1, file);
        if (ferror(file)) return fail("%s: %s", path, strerror(errno));
    } while (!feof(file) && contents->size <= limit);
    contents->data[contents->size] = '\0';
    return EXIT_DONE;
}

/// Stops soon after `limit` bytes.
static exit_status read_up_to(const char *path, size_t limit, svs_buffer *contents) {
    if (strcmp(path, "-") == 0) return read_stream(stdin, "standard input", limit, contents);
    FILE *file = fopen(path, "rb");
    if (!file) return fail("%s: %s", path, strerror(errno));
    const exit_status status = read_stream(file, path, limit, contents);
    fclose(file);
    return status;
}

exit_status read_input(const char *path, svs_buffer *contents) {
    struct stat facts;
    const bool too_large = stat(path, &facts) == 0 && (uint64_t)facts.st_size > largest_input;
    if (!too_large) REQUIRE(read_up_to(path, largest_input, contents));
    if (!too_large && contents->size <= largest_input) return EXIT_DONE;
    return fail("%s: larger than the limit of 2 GiB", path);
}

static exit_status load_key(const char *path, session *s) {
    svs_buffer secret = {};
    exit_status status = read_up_to(path, SVS_KEY_SIZE, &secret);
    if (status == EXIT_DONE && secret.size != SVS_KEY_SIZE)
        status =
            fail("%s: a key file holds exactly %d raw bytes, with no line break, and this one "
                 "holds %s. 'head -c %d /dev/urandom' makes a new key",
                 path, SVS_KEY_SIZE, secret.size < SVS_KEY_SIZE ? "fewer" : "more", SVS_KEY_SIZE);
    if (status == EXIT_DONE) {
        s->key = svs_key_create(secret.data, secret.size, nullptr, &s->error);
        if (!s->key) status = outcome(s->error.status, &s->error);
    }
    svs_buffer_free(&secret);
    return status;
}

exit_status open_folder(const arguments *given, const char *folder, slot_use use, session *s) {
    const char *key_file = option_value(given, "key-file");
    if (key_file) REQUIRE(load_key(key_file, s));
    uint64_t version = 0;
    REQUIRE(option_number(given, "game-version", &version));
    if (version > UINT32_MAX) return usage_error(given->command, "--game-version is too large");
    const svs_store_options options = {
        .folder = folder,
        .version = (uint32_t)version,
        .encryption = {.key = s->key, .accept_plaintext = option_value(given, "accept-plaintext")},
        .compress = use == TO_IMPORT,
        .read_only = use == TO_READ,
        .any_version = true,
        .file_names = true};
    s->store = svs_store_open(&options, &s->error);
    return s->store ? EXIT_DONE : checked(s, s->error.status);
}

size_t split_generation(const char *path, uint64_t *generation) {
    const char *at = strrchr(path, '@');
    return at && parse_number(at + 1, generation) ? (size_t)(at - path) : strlen(path);
}

/// The length of the folder at the start of `path`, with its last separator.
static size_t folder_length_of(const char *path) {
    size_t length = strlen(path);
    while (length && !strchr(separators, path[length - 1])) length--;
    return length;
}

bool names_a_slot(const char *path) {
    const size_t length = split_generation(path, &(uint64_t){});
    return length > folder_length_of(path) + 4 && strncmp(path + length - 4, ".sav", 4) == 0;
}

exit_status check_slot_path(const arguments *given, const char *path, slot_use use) {
    if (!names_a_slot(path) && strstr(path, ".sav."))
        return usage_error(
            given->command,
            "name the slot's .sav. To read %s by itself, copy it to a name that ends in .sav",
            path);
    if (!names_a_slot(path)) {
        const bool swapped = strstr(given->command->operands, "SLOT") && given->operand_count > 1 &&
                             names_a_slot(given->operands[given->operands[0] == path]);
        return usage_error(
            given->command, "SLOT is the path of a file that ends in .sav, not \"%s\"%s%s", path,
            swapped ? ". The order is " : "", swapped ? given->command->operands : "");
    }
    if (use == TO_READ || !path[split_generation(path, &(uint64_t){})]) return EXIT_DONE;
    return usage_error(given->command, "a kept generation, as in \"%s\", can only be read", path);
}

exit_status check_store_path(const arguments *given) {
    const char *path = given->operands[0];
    if (!names_a_slot(path) && !strstr(path, "://")) return EXIT_DONE;
    return usage_error(given->command, "STORE is the folder that holds the slots, not \"%s\"",
                       path);
}

/// A slot's lock and mirror are beside the file itself, not beside a link to it.
static char *file_behind(const char *path) {
    char *file = strndup(path, split_generation(path, &(uint64_t){}));
#ifdef _WIN32
    return file;
#else
    struct stat facts;
    char *target = file && lstat(file, &facts) == 0 && S_ISLNK(facts.st_mode)
                       ? realpath(file, nullptr)
                       : nullptr;
    const bool follows = target && names_a_slot(target);
    free(follows ? file : target);
    return follows ? target : file;
#endif
}

exit_status open_store_of(const arguments *given, const char *path, slot_use use, session *s) {
    REQUIRE(check_slot_path(given, path, use));
    s->path = path;
    s->folder = file_behind(path);
    if (!s->folder) return fail("out of memory");
    char *name = s->folder + folder_length_of(s->folder);
    s->name = strdup(name);
    *name = '\0';
    if (!s->name) return fail("out of memory");
    return open_folder(given, *s->folder ? s->folder : ".", use, s);
}

exit_status open_slot(const arguments *given, const char *path, slot_use use, session *s) {
    svs_slot_options options = {.must_exist = use != TO_IMPORT};
    split_generation(path, &options.generation);
    if (options.generation && option_value(given, "generation"))
        return usage_error(given->command, "give @N or --generation N, not both");
    if (use == TO_READ) REQUIRE(option_number(given, "generation", &options.generation));
    REQUIRE(open_store_of(given, path, use, s));
    progress("Opening %s", path);
    // Opening for writing would make the folder and a lock file for a mistyped name.
    if (use == TO_CHANGE) REQUIRE(checked(s, svs_store_find(s->store, s->name, &s->error)));
    s->slot = svs_slot_open_with(s->store, s->name, &options, &s->error);
    if (!s->slot) return checked(s, s->error.status);
    print_report(svs_slot_report(s->slot));
    return EXIT_DONE;
}

exit_status close_session(session *s, exit_status status) {
    svs_store_close(s->store);
    svs_key_destroy(s->key);
    free(s->folder);
    free(s->name);
    return status;
}

exit_status with_slot(const arguments *given, slot_use use,
                      exit_status (*work)(const arguments *given, session *s)) {
    session s = {};
    exit_status status = open_slot(given, given->operands[0], use, &s);
    if (status == EXIT_DONE) status = work(given, &s);
    return close_session(&s, status);
}

static const char *advice_for(const session *s, svs_status status) {
    // A slot's name is escaped in its file's name, so the one that a player typed may not be found.
    if (status == SVS_ABSENT && !s->slot) return ". 'savestone list FOLDER' shows a folder's slots";
    if (status != SVS_WRONG_KEY) return "";
    if (!s->key) return ". Give the key with --key-file";
    return strstr(s->error.cause, "accept_plaintext") ? " (--accept-plaintext)" : "";
}

exit_status checked(const session *s, svs_status status) {
    if (status == SVS_OK) return EXIT_DONE;
    // The library names a slot's files without their folder.
    const bool in_folder = s->name && strncmp(s->error.message, s->name, strlen(s->name)) == 0;
    return fail("%s%s%s", in_folder ? s->folder : "", s->error.message, advice_for(s, status));
}

exit_status saved(session *s, svs_status status) {
    REQUIRE(checked(s, status));
    const svs_note *note = svs_report_find(svs_slot_report(s->slot), SVS_NOTE_NOT_MIRRORED);
    if (note) print_line(stderr, "warning: %s", note->message);
    print_line(stdout, "%s: saved as generation %" PRIu64, s->path,
               svs_slot_info(s->slot)->generation);
    return EXIT_DONE;
}

exit_status load_entry(session *s, const char *key, svs_document **document) {
    progress("Reading %s from %s", key, s->path);
    if (!svs_has(s->slot, key)) return no_such_entry(s, key, strlen(key));
    return checked(s, svs_get_document(s->slot, key, document, &s->error));
}

bool add_name(name_list *list, const char *name) {
    const size_t size = strlen(list->text);
    const bool fits = size + strlen(name) + 16 < sizeof list->text;
    snprintf(list->text + size, sizeof list->text - size, "%s%s", size ? ", " : "",
             fits ? name : "...");
    return fits;
}

exit_status no_such_entry(session *s, const char *key, size_t length) {
    name_list known = {};
    const char *each = svs_next_key(s->slot, nullptr, nullptr);
    while (each && add_name(&known, each)) each = svs_next_key(s->slot, nullptr, each);
    return fail("%s: there is no entry \"%.*s\". It has %s", s->path, (int)length, key,
                *known.text ? known.text : "none");
}

bool is_declared(const char *key, const svs_type *type) {
    while (type->element && !type->name && !type->limit) type = type->element;
    switch (type->kind) {
    case SVS_BOOL:
    case SVS_I64:
    case SVS_U64:
    case SVS_F64:
    case SVS_ANY: return false;
    case SVS_STRING: return type->limit;
    case SVS_STRUCT: return (type->name && *type->name) || strncmp(key, "scene/", 6) == 0;
    default: return true;
    }
}

exit_status print_json(svs_value value, uint32_t indent) {
    svs_buffer json = {};
    svs_error error;
    const exit_status status = outcome(
        svs_json_write(value, &(svs_json_options){.indent = indent}, &json, &error), &error);
    if (status == EXIT_DONE) {
        print_text(json.data, json.size);
        print_string("\n");
    }
    svs_buffer_free(&json);
    return status;
}

uint32_t json_indent(const arguments *given) { return option_value(given, "compact") ? 0 : 2; }

exit_status quote_json(const char *text, svs_buffer *json) {
    svs_text string = {(char *)text, strlen(text)};
    svs_error error;
    const svs_value value = {.type = svs_basic_type(SVS_STRING), .data = &string};
    return outcome(svs_json_write(value, nullptr, json, &error), &error);
}
