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

static exit_status parse_input(const arguments *given, svs_document **document) {
    const char *path = given->operands[0];
    const svs_read_options options = {.file = strcmp(path, "-") == 0 ? "standard input" : path};
    svs_proto *proto = nullptr;
    REQUIRE(open_proto(given, &proto));
    svs_buffer bytes = {};
    svs_error error;
    exit_status status = read_input(path, &bytes);
    if (status == EXIT_DONE) {
        progress("Reading %s", options.file);
        status =
            outcome(proto ? svs_protobuf_import(span_of(&bytes), proto, &options, document, &error)
                          : svs_json_import(span_of(&bytes), &options, document, &error),
                    &error);
    }
    svs_buffer_free(&bytes);
    svs_proto_close(proto);
    return status;
}

static exit_status store_entry(const arguments *given, session *s, const char *key,
                               svs_value value) {
    REQUIRE(open_slot(given, given->operands[1], TO_IMPORT, s));
    const svs_save_info *info = svs_slot_info(s->slot);
    uint64_t version = info->version;
    REQUIRE(option_number(given, "game-version", &version));
    if (info->generation && version != info->version)
        return fail("%s: it has version %" PRIu32 ", and --game-version is only for a new slot",
                    s->path, info->version);
    progress("Saving %s", s->path);
    REQUIRE(checked(s, svs_put(s->slot, key, value, &s->error)));
    return saved(s, svs_save(s->slot, nullptr, &s->error));
}

exit_status run_import(const arguments *given) {
    const char *key = option_value(given, "entry");
    if (key && !*key) return usage_error(given->command, "--entry needs a name");
    REQUIRE(check_proto_options(given));
    REQUIRE(check_slot_path(given, given->operands[1], TO_IMPORT));
    // The input is read first, so that a bad one leaves no trace beside the slot.
    svs_document *document = nullptr;
    REQUIRE(parse_input(given, &document));
    session s = {};
    const exit_status status =
        store_entry(given, &s, key ? key : "main", svs_document_value(document));
    svs_document_destroy(document);
    return close_session(&s, status);
}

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
