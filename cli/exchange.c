// import and export: entries to and from JSON and protobuf.
#include "saves.h"

#include <inttypes.h>
#include <savestone/protobuf.h>
#include <string.h>

static exit_status check_proto_options(const arguments *given) {
    if (!option_value(given, "proto") == !option_value(given, "message")) return EXIT_DONE;
    return usage_error(given->command, "--proto and --message go together");
}

/// Leaves `*proto` null if the command line names none.
static exit_status open_proto(const arguments *given, svs_proto **proto) {
    const char *path = option_value(given, "proto");
    const char *message = option_value(given, "message");
    if (!path) return EXIT_DONE;
    svs_buffer set = {};
    svs_error error;
    exit_status status = read_input(path, &set);
    if (status == EXIT_DONE) {
        *proto = svs_proto_open(span_of(&set), message, &(svs_read_options){.file = path}, &error);
        if (!*proto) status = outcome(error.status, &error);
    }
    svs_buffer_free(&set);
    return status;
}

// ---- import -------------------------------------------------------------------------------------

/// What is being imported, and its value under the type that was chosen for it.
typedef struct input {
    const char *name;
    svs_buffer bytes;
    svs_document *document;
    bool is_json;
} input;

static exit_status parse_input(const arguments *given, input *in) {
    const char *path = given->operands[0];
    in->name = strcmp(path, "-") == 0 ? "standard input" : path;
    const svs_read_options options = {.file = in->name};
    svs_proto *proto = nullptr;
    REQUIRE(open_proto(given, &proto));
    in->is_json = !proto;
    svs_error error;
    exit_status status = read_input(path, &in->bytes);
    if (status == EXIT_DONE) {
        progress("Reading %s", in->name);
        const svs_span bytes = span_of(&in->bytes);
        status = outcome(proto ? svs_protobuf_import(bytes, proto, &options, &in->document, &error)
                               : svs_json_import(bytes, &options, &in->document, &error),
                         &error);
    }
    svs_proto_close(proto);
    return status;
}

/// A type chosen from the data makes a map a struct and a union an object, which the game would
/// refuse. So JSON that was exported and edited goes back into the type that the game gave it.
static exit_status put_input(session *s, const char *key, const input *in) {
    svs_value value = svs_document_value(in->document);
    svs_document *old = nullptr;
    if (in->is_json && svs_has(s->slot, key)) REQUIRE(load_entry(s, key, &old));
    if (old && is_declared(key, svs_document_value(old).type)) {
        const svs_read_options options = {.allocator = svs_document_allocator(old),
                                          .file = in->name};
        svs_error misfit;
        if (svs_json_read(span_of(&in->bytes), svs_document_value(old), &options, &misfit) ==
            SVS_OK)
            value = svs_document_value(old);
        else
            print_line(stderr,
                       "warning: the entry \"%s\" loses its stored type, so the game may refuse "
                       "it (generation %" PRIu64 " can be restored): %s",
                       key, svs_slot_info(s->slot)->generation, misfit.message);
    }
    const svs_status status = svs_put(s->slot, key, value, &s->error);
    svs_document_destroy(old);
    return checked(s, status);
}

exit_status put_any(session *s, const char *key, svs_any *any) {
    input in = {.is_json = true};
    svs_status status = svs_json_write(any_value(any), nullptr, &in.bytes, &s->error);
    if (status == SVS_OK)
        status = svs_json_import(span_of(&in.bytes), nullptr, &in.document, &s->error);
    const exit_status result = status == SVS_OK ? put_input(s, key, &in) : checked(s, status);
    svs_document_destroy(in.document);
    svs_buffer_free(&in.bytes);
    return result;
}

static exit_status put_members(session *s, const input *in) {
    const svs_read_options options = {.allocator = svs_document_allocator(in->document)};
    svs_any all;
    REQUIRE(checked(
        s, svs_copy(svs_document_value(in->document), any_value(&all), &options, &s->error)));
    if (all.kind != SVS_ANY_OBJECT)
        return fail("%s: --all needs an object of entries, as 'savestone export' prints", in->name);
    for (size_t i = 0; i < all.object.count; i++) {
        svs_any_member *member = &all.object.members[i];
        if (member->key.size == 0 || strlen(member->key.data) != member->key.size)
            return fail("%s: an entry's name cannot be empty or hold a zero byte", in->name);
        REQUIRE(put_any(s, member->key.data, &member->value));
    }
    return EXIT_DONE;
}

/// Whether the input is an object whose keys are all entries of the slot, as `export` prints.
static bool looks_like_export(session *s, const input *in) {
    const svs_type *type = svs_document_value(in->document).type;
    if (!in->is_json || type->kind != SVS_STRUCT) return false;
    for (size_t i = 0; i < type->field_count; i++)
        if (!svs_has(s->slot, type->fields[i].name)) return false;
    return type->field_count > 0;
}

static exit_status store_input(const arguments *given, session *s, const input *in) {
    REQUIRE(open_slot(given, given->operands[1], TO_IMPORT, s));
    const svs_save_info *info = svs_slot_info(s->slot);
    uint64_t version = info->version;
    REQUIRE(option_number(given, "game-version", &version));
    if (info->generation && version != info->version)
        return fail("%s: it has version %" PRIu32 ", and --game-version is only for a new slot",
                    s->path, info->version);
    progress("Saving %s", s->path);
    const char *key = option_value(given, "entry");
    const bool all = option_value(given, "all");
    if (!key && !all && looks_like_export(s, in))
        print_line(stderr,
                   "warning: %s becomes the one entry \"main\". If it holds this slot's entries, "
                   "give --all",
                   in->name);
    REQUIRE(all ? put_members(s, in) : put_input(s, key ? key : "main", in));
    return saved(s, svs_save(s->slot, nullptr, &s->error));
}

exit_status run_import(const arguments *given) {
    const char *key = option_value(given, "entry");
    if (key && !*key) return usage_error(given->command, "--entry needs a name");
    if (option_value(given, "all") && (key || option_value(given, "proto")))
        return usage_error(given->command, "--all goes with neither --entry nor --proto");
    REQUIRE(check_proto_options(given));
    REQUIRE(check_slot_path(given, given->operands[1], TO_IMPORT));
    // The input is read first, so that a bad one leaves no trace beside the slot.
    input in = {};
    session s = {};
    exit_status status = parse_input(given, &in);
    if (status == EXIT_DONE) status = store_input(given, &s, &in);
    svs_document_destroy(in.document);
    svs_buffer_free(&in.bytes);
    return close_session(&s, status);
}

// ---- export -------------------------------------------------------------------------------------

static exit_status print_protobuf(const arguments *given, svs_value value) {
    svs_proto *proto = nullptr;
    REQUIRE(open_proto(given, &proto));
    svs_buffer bytes = {};
    svs_error error;
    exit_status status = outcome(svs_protobuf_write(value, proto, &bytes, nullptr, &error), &error);
    if (status == EXIT_DONE) status = print_bytes(bytes.data, bytes.size);
    svs_buffer_free(&bytes);
    svs_proto_close(proto);
    return status;
}

static exit_status export_entry(const arguments *given, session *s) {
    svs_document *document = nullptr;
    REQUIRE(load_entry(s, option_value(given, "entry"), &document));
    const svs_value value = svs_document_value(document);
    const exit_status status = option_value(given, "proto") ? print_protobuf(given, value)
                                                            : print_json(value, json_indent(given));
    svs_document_destroy(document);
    return status;
}

/// Prints JSON one level deeper. Its line breaks are all layout, as those in strings are escaped.
static void print_nested(const svs_buffer *json) {
    const char *line = json->data;
    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        print_text(line, (size_t)(end - line));
        print_string("\n  ");
    }
    print_string(line);
}

static exit_status print_member(session *s, const char *key, uint32_t indent, svs_buffer *json) {
    REQUIRE(quote_json(key, json));
    print_string(indent ? "\n  " : "");
    print_string(json->data);
    print_string(indent ? ": " : ":");
    svs_document *document = nullptr;
    REQUIRE(load_entry(s, key, &document));
    const svs_status status = svs_json_write(
        svs_document_value(document), &(svs_json_options){.indent = indent}, json, &s->error);
    svs_document_destroy(document);
    if (status == SVS_OK) print_nested(json);
    return checked(s, status);
}

/// One entry at a time, so that memory follows the largest and not the whole slot.
static exit_status export_all(const arguments *given, session *s) {
    const uint32_t indent = json_indent(given);
    svs_buffer json = {};
    exit_status status = EXIT_DONE;
    size_t count = 0;
    print_string("{");
    for (const char *key = nullptr; !status && (key = svs_next_key(s->slot, nullptr, key));) {
        if (count++) print_string(",");
        status = print_member(s, key, indent, &json);
    }
    if (status == EXIT_DONE) print_string(indent && count ? "\n}\n" : "}\n");
    svs_buffer_free(&json);
    return status;
}

exit_status run_export(const arguments *given) {
    const bool one = option_value(given, "entry");
    REQUIRE(check_proto_options(given));
    if (option_value(given, "proto") && !one)
        return usage_error(given->command, "--proto prints one entry: name it with --entry");
    return with_slot(given, TO_READ, one ? export_entry : export_all);
}
