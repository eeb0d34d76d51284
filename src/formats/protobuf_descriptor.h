// The parts of descriptor.proto that decide what is on the wire.
#pragma once

#include <savestone/describe.h>

// Zero inherits. proto2 and proto3 are each one set of these.
typedef struct {
    int32_t presence, enum_type, repeated_encoding, utf8, message_encoding;
} pb_features;
enum { PB_EXPLICIT = 1, PB_IMPLICIT = 2, PB_LEGACY_REQUIRED = 3 };
enum { PB_OPEN = 1, PB_CLOSED = 2 };
enum { PB_PACKED = 1, PB_EXPANDED = 2 };
enum { PB_VERIFY = 2, PB_UNVERIFIED = 3 };
enum { PB_LENGTH_PREFIXED = 1, PB_DELIMITED = 2 };
enum { PB_LABEL_REQUIRED = 2, PB_LABEL_REPEATED = 3 };
SVS_STRUCT(pb_features, SVS_FIELD(presence, .number = 1), SVS_FIELD(enum_type, .number = 2),
           SVS_FIELD(repeated_encoding, .number = 3), SVS_FIELD(utf8, .number = 4),
           SVS_FIELD(message_encoding, .number = 5));

typedef struct {
    bool packed, has_packed;
    pb_features features;
} pb_field_options;
SVS_STRUCT(pb_field_options, SVS_OPTIONAL_IF(packed, has_packed, bool, .number = 2),
           SVS_FIELD_OF(features, pb_features, .number = 21));

typedef struct {
    char *name, *type_name, *json_name;
    svs_text default_value;
    int32_t number, label, type, oneof_index;
    bool in_oneof;
    pb_field_options options;
} pb_field_proto;
SVS_STRUCT(pb_field_proto, SVS_FIELD(name, .number = 1), SVS_FIELD(number, .number = 3),
           SVS_FIELD(label, .number = 4), SVS_FIELD(type, .number = 5),
           SVS_FIELD(type_name, .number = 6), SVS_FIELD(default_value, .number = 7),
           SVS_FIELD_OF(options, pb_field_options, .number = 8),
           SVS_OPTIONAL_IF(oneof_index, in_oneof, int32_t, .number = 9),
           SVS_FIELD(json_name, .number = 10));

typedef struct {
    char *name;
    int32_t number;
} pb_member_proto;
SVS_STRUCT(pb_member_proto, SVS_FIELD(name, .number = 1), SVS_FIELD(number, .number = 2));

typedef struct {
    pb_features features;
} pb_enum_options;
SVS_STRUCT(pb_enum_options, SVS_FIELD_OF(features, pb_features, .number = 7));

typedef struct {
    char *name;
    pb_member_proto *members;
    size_t member_count;
    pb_enum_options options;
} pb_enum_proto;
SVS_STRUCT(pb_enum_proto, SVS_FIELD(name, .number = 1),
           SVS_LIST(members, member_count, pb_member_proto, .number = 2),
           SVS_FIELD_OF(options, pb_enum_options, .number = 3));

typedef struct {
    bool map_entry;
} pb_message_options;
SVS_STRUCT(pb_message_options, SVS_FIELD(map_entry, .number = 7));

typedef struct pb_message_proto {
    char *name;
    pb_field_proto *fields;
    struct pb_message_proto *messages;
    pb_enum_proto *enums;
    size_t field_count, message_count, enum_count;
    pb_message_options options;
} pb_message_proto;
SVS_DECLARE(pb_message_proto);
SVS_STRUCT(pb_message_proto, SVS_FIELD(name, .number = 1),
           SVS_LIST(fields, field_count, pb_field_proto, .number = 2),
           SVS_LIST(messages, message_count, pb_message_proto, .number = 3),
           SVS_LIST(enums, enum_count, pb_enum_proto, .number = 4),
           SVS_FIELD_OF(options, pb_message_options, .number = 7));

typedef struct {
    pb_features features;
} pb_file_options;
SVS_STRUCT(pb_file_options, SVS_FIELD_OF(features, pb_features, .number = 50));

typedef struct {
    char *package, *syntax;
    pb_message_proto *messages;
    pb_enum_proto *enums;
    size_t message_count, enum_count;
    pb_file_options options;
} pb_file_proto;
SVS_STRUCT(pb_file_proto, SVS_FIELD(package, .number = 2),
           SVS_LIST(messages, message_count, pb_message_proto, .number = 4),
           SVS_LIST(enums, enum_count, pb_enum_proto, .number = 5),
           SVS_FIELD_OF(options, pb_file_options, .number = 8), SVS_FIELD(syntax, .number = 12));

typedef struct {
    pb_file_proto *files;
    size_t file_count;
} pb_set_proto;
SVS_STRUCT(pb_set_proto, SVS_LIST(files, file_count, pb_file_proto, .number = 1));
