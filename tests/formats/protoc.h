// The real protoc, as the judge of what is on the wire.
#pragma once

#include "support/test.h"

#include <savestone/protobuf.h>

#define WIRE(literal) ((svs_span){literal, sizeof(literal) - 1})

static inline svs_span span_of(svs_buffer buffer) { return (svs_span){buffer.data, buffer.size}; }

typedef struct compiled_proto {
    test_path folder;
    const char *message;
    svs_buffer set;
    svs_proto *proto;
} compiled_proto;

compiled_proto compile_proto(const char *source, const char *message);
void free_proto(compiled_proto *compiled);

svs_buffer protoc_encode(const compiled_proto *compiled, const char *text);
svs_buffer protoc_decode(const compiled_proto *compiled, svs_span bytes);
/// protoc must decode both to the same text.
void assert_same_message(const compiled_proto *compiled, svs_span wanted, svs_span got);

extern const char proto3_source[];
extern const char proto2_source[];
