// The input is two bytes of size, a descriptor set with a message `M`, and then that message.
#include <savestone/describe.h>
#include <savestone/protobuf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { NONE, SOME } Kind;
typedef struct Node Node;
typedef struct {
    char key[8];
    int16_t count;
} Item;
struct Node {
    int32_t id;
    Kind kind;
    char *text;
    float position[3];
    Node *child;
    Item *items;
    size_t item_count;
    Kind reward_kind;
    uint64_t gold;
};
SVS_ENUM(Kind, NONE, SOME);
SVS_DECLARE(Node);
SVS_STRUCT(Item, SVS_FIELD(key), SVS_FIELD(count, .number = 1));
SVS_STRUCT(Node, SVS_FIELD(id, .number = 1, .wire = SVS_ZIGZAG),
           SVS_FIELD_OF(kind, Kind, .number = 2), SVS_FIELD(text, .number = 3),
           SVS_FIELD(position, .number = 4), SVS_OPTIONAL(child, Node, .number = 5),
           SVS_MAP(items, item_count, Item, key, .number = 6),
           SVS_UNION(reward, reward_kind,
                     (SVS_EMPTY_CASE(NONE), SVS_CASE(SOME, SVS_FIELD(gold, .number = 7)))));

static const svs_read_options reading = {.subset = true, .limits = {.bytes = 16 << 20}};

static void require(svs_status status, const svs_error *error) {
    if (status == SVS_OK) return;
    fprintf(stderr, "%s\n", error->message);
    abort();
}

static void read_struct(svs_span bytes, const svs_proto *proto) {
    Node node, twin;
    if (svs_protobuf_read(bytes, SVS_AS(Node, &node), proto, &reading, nullptr) != SVS_OK) return;
    svs_buffer again = {};
    svs_error error;
    const svs_status status =
        svs_protobuf_write(SVS_AS(Node, &node), proto, &again, nullptr, &error);
    if (!proto) {
        require(status, &error);
        const svs_span written = {again.data, again.size};
        require(svs_protobuf_read(written, SVS_AS(Node, &twin), nullptr, nullptr, &error), &error);
        if (!svs_equal(SVS_AS(Node, &node), SVS_AS(Node, &twin))) abort();
        svs_free(SVS_AS(Node, &twin), nullptr);
    }
    svs_buffer_free(&again);
    svs_free(SVS_AS(Node, &node), nullptr);
}

// What imports must export, and what was exported must import.
static void read_document(svs_span bytes, const svs_proto *proto) {
    svs_document *document;
    if (svs_protobuf_import(bytes, proto, &reading, &document, nullptr) != SVS_OK) return;
    svs_buffer again = {};
    svs_error error;
    const svs_status status =
        svs_protobuf_write(svs_document_value(document), proto, &again, nullptr, &error);
    svs_document_destroy(document);
    // An entry of a map may lack a value that has required fields.
    if (status == SVS_OK || !strstr(error.cause, "required")) {
        require(status, &error);
        require(svs_protobuf_import((svs_span){again.data, again.size}, proto, nullptr, &document,
                                    &error),
                &error);
        svs_document_destroy(document);
    }
    svs_buffer_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    size_t set_size = data[0] | (size_t)data[1] << 8;
    if (set_size > size - 2) set_size = size - 2;
    const svs_span message = {data + 2 + set_size, size - 2 - set_size};
    read_struct(message, nullptr);
    svs_proto *proto = svs_proto_open((svs_span){data + 2, set_size}, "M", &reading, nullptr);
    if (!proto) return 0;
    read_struct(message, proto);
    read_document(message, proto);
    svs_proto_close(proto);
    return 0;
}
