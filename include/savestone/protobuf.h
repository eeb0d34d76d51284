/// Protobuf's wire format, in and out, with no generated code.
///
/// Give a struct's fields their numbers, and it reads and writes the message:
///
///     typedef struct { int32_t hp; bool active; float position[3]; } Player;
///     SVS_STRUCT(Player, SVS_FIELD(hp, .number = 1, .wire = SVS_ZIGZAG),
///                SVS_FIELD(active, .number = 2), SVS_FIELD(position, .number = 3));
///
///     Player player;
///     if (svs_protobuf_read(bytes, SVS_AS(Player, &player), nullptr, nullptr, &error) != SVS_OK)
///         puts(error.message);
///
/// Or give a descriptor set from `protoc --include_imports -o`, and fields match by name.
#ifndef SAVESTONE_PROTOBUF_H
#define SAVESTONE_PROTOBUF_H

#include <savestone/value.h>

/// One message type of a descriptor set. It never changes, so any thread may share it.
typedef struct svs_proto svs_proto;

/// Reads a FileDescriptorSet and finds the message `name`: "game.Save", or "Save" if only one has
/// that name. SVS_ABSENT lists the messages if there is none. The bytes are not kept.
SVS_CHECKED_API svs_proto *svs_proto_open(svs_span descriptor_set, const char *name,
                                          const svs_read_options *options, svs_error *error);
SVS_API void svs_proto_close(svs_proto *proto);

/// Fills the struct `out` from a message. Fields match by name through `proto`, or by `.number` if
/// that is null.
///
/// A field that is absent on the wire is zero (or its proto2 default), not its `.initial`; only
/// fields that the message does not have take that. A repeated field that is empty leaves a fixed
/// array zero. Data for which `out` has no field is SVS_MISMATCH, unless the options say `subset`.
SVS_CHECKED_API svs_status svs_protobuf_read(svs_span bytes, svs_value out, const svs_proto *proto,
                                             const svs_read_options *options, svs_error *error);

/// Reads a message for which there is no struct, and loses nothing: a message that has unknown
/// fields keeps them in a bytes field named `$unknown`, and an enum gains a member such as "7" for
/// each number that has no name. The document does not depend on `proto`.
SVS_CHECKED_API svs_status svs_protobuf_import(svs_span bytes, const svs_proto *proto,
                                               const svs_read_options *options,
                                               svs_document **document, svs_error *error);

typedef struct svs_protobuf_options {
    svs_limits limits;
    bool subset; ///< Leaves out fields that the message does not have, instead of failing.
    const void *reserved[4];
} svs_protobuf_options;

/// Writes a struct, or an `any` that holds an object, as a message. Fields match by name through
/// `proto`; if that is null they are written by `.number`, as proto3. On failure `out` is empty.
SVS_CHECKED_API svs_status svs_protobuf_write(svs_value value, const svs_proto *proto,
                                              svs_buffer *out, const svs_protobuf_options *options,
                                              svs_error *error);

#endif // layer: formats
