// What the commands for saves share: opening the files that a command line names.
#pragma once

#include "output.h"

#include <savestone/encryption.h>
#include <savestone/json.h>
#include <savestone/slots.h>

/// A store and perhaps one slot. Start with a zeroed one, and close it whatever happened.
typedef struct session {
    const char *path; ///< As it was typed.
    char *folder;     ///< Empty, or with a slash at the end.
    char *name;       ///< Of the slot's file.
    svs_key *key;
    svs_store *store;
    svs_slot *slot;
    svs_error error;
} session;

typedef enum slot_use {
    TO_READ,   ///< The path may end in @N, for a kept generation.
    TO_CHANGE, ///< The slot must exist.
    TO_IMPORT,
} slot_use;

/// Opens the store `folder`, with the key of --key-file.
exit_status open_folder(const arguments *given, const char *folder, slot_use use, session *s);
/// Opens the store that holds the slot at `path`, but not the slot.
exit_status open_store_of(const arguments *given, const char *path, slot_use use, session *s);
/// Opens the slot at `path`, and prints what the opening had to report.
exit_status open_slot(const arguments *given, const char *path, slot_use use, session *s);
/// Gives `status`, so that it can wrap a command's work.
exit_status close_session(session *s, exit_status status);

/// Opens the first operand, does the work and closes it.
exit_status with_slot(const arguments *given, slot_use use,
                      exit_status (*work)(const arguments *given, session *s));

/// As `outcome`, for a call that was given `&s->error`.
exit_status checked(const session *s, svs_status status);
/// For a call that saves: also prints its warnings and the new generation.
exit_status saved(session *s, svs_status status);

/// Reads an entry with its stored type. If there is none, the error lists those that there are.
exit_status load_entry(session *s, const char *key, svs_document **document);
/// Prints that error, for a key of `length` bytes.
exit_status no_such_entry(session *s, const char *key, size_t length);

/// Whether an entry's type is a game's or a message's own, and not one that was chosen to fit data.
bool is_declared(const char *key, const svs_type *type);

/// Names for a message, as many as fit.
typedef struct name_list {
    char text[240];
} name_list;

/// False once the list is full.
bool add_name(name_list *list, const char *name);

/// Whether a path, with any @N, names a slot rather than some other file.
bool names_a_slot(const char *path);
/// The length of `path` without any @N, which goes to `*generation`.
size_t split_generation(const char *path, uint64_t *generation);
exit_status check_slot_path(const arguments *given, const char *path, slot_use use);
/// For a command whose first operand is STORE.
exit_status check_store_path(const arguments *given);

/// Reads a whole file, or standard input for "-". Free the result with svs_buffer_free.
exit_status read_input(const char *path, svs_buffer *contents);

/// Prints a value as JSON and a line break.
exit_status print_json(svs_value value, uint32_t indent);
/// The indent that --compact, or its absence, asks for.
uint32_t json_indent(const arguments *given);
/// Replaces the contents of `json` with `text` as a JSON string.
exit_status quote_json(const char *text, svs_buffer *json);

static inline svs_span span_of(const svs_buffer *buffer) {
    return (svs_span){buffer->data, buffer->size};
}

static inline svs_value any_value(svs_any *any) {
    return (svs_value){.type = svs_basic_type(SVS_ANY), .data = any};
}
