// One struct that uses every description macro.
#pragma once

#include <savestone/describe.h>

typedef enum { WARRIOR, MAGE = 5 } Job;
typedef enum : uint8_t { HEALTHY } Status;
#define POISONED 1
#define ASLEEP (1 << 7)
typedef enum : int8_t { POINT = -1, BALL, PATH } ShapeKind;
typedef char Name[12];
typedef float Vec3[3];
typedef uint64_t Id;

typedef struct {
    int32_t item, count;
} Stack;

typedef struct Node {
    struct Node *children;
    uint8_t child_count;
    struct Node *next;
} Node;

typedef struct {
    bool alive;
    char letter;
    long long big;
    double real;
    char name[24];
    char *nickname;
    svs_text note;
    svs_any extra;
    float pos[3];
    uint8_t grid[2][4];
    char lines[3][8];
    char pages[2][3][8];
    Job job;
    Job party[4];
    Stack chests[2][3];
    Status status;
    Vec3 aim;
    Id id;
    Stack *bag;
    size_t bag_count;
    Name friends[5];
    int friend_count;
    svs_string *words;
    int word_count, word_capacity;
    Stack *stock;
    uint16_t stock_count;
    void *blob;
    size_t blob_size;
    Node *tree;
    float timer;
    bool has_timer;
    float xs[8];
    Job jobs[8];
    int spark_count;
    ShapeKind kind;
    union {
        float radius;
        struct {
            Vec3 *points;
            size_t count;
        } path;
    } as;
    void *not_described;
} Everything;

SVS_ENUM(Job, WARRIOR, SVS_MEMBER(MAGE, .was = "WIZARD, SORCERER"));
SVS_FLAGS(Status, SVS_MEMBER(POISONED), SVS_MEMBER(ASLEEP));
SVS_TYPEDEF(Name);
SVS_TYPEDEF(Vec3);
SVS_TYPEDEF(Id);
SVS_STRUCT(Stack, SVS_FIELD(item, .row_of = "items", .none = "0", .number = 1, .unique = true),
           SVS_FIELD(count, .initial = "1", .min = "0", .max = "99", .number = 2,
                     .wire = SVS_ZIGZAG, .required = true));
SVS_STRUCT(Node, SVS_LIST(children, child_count, Node), SVS_OPTIONAL(next, Node));
SVS_STRUCT(Everything, SVS_FIELD(alive), SVS_FIELD(letter), SVS_FIELD(big), SVS_FIELD(real),
           SVS_REMOVED(karma), SVS_FIELD(name), SVS_FIELD(nickname), SVS_FIELD(note),
           SVS_FIELD(extra), SVS_FIELD(pos), SVS_FIELD(grid), SVS_FIELD(lines), SVS_FIELD(pages),
           SVS_FIELD_OF(job, Job), SVS_FIELD_OF(party, Job), SVS_FIELD_OF(chests, Stack),
           SVS_FIELD_OF(status, Status), SVS_FIELD_OF(aim, Vec3), SVS_FIELD_OF(id, Id),
           SVS_LIST(bag, bag_count, Stack), SVS_LIST(friends, friend_count, Name),
           SVS_VECTOR(words, word_count, word_capacity, svs_string),
           SVS_MAP(stock, stock_count, Stack, item), SVS_BYTES(blob, blob_size),
           SVS_OPTIONAL(tree, Node), SVS_OPTIONAL_IF(timer, has_timer, float),
           SVS_PARALLEL(sparks, spark_count, (SVS_COLUMN(xs, float), SVS_COLUMN(jobs, Job))),
           SVS_UNION(shape, kind,
                     (SVS_EMPTY_CASE(POINT), SVS_CASE(BALL, SVS_FIELD(as.radius, .was = "SPHERE")),
                      SVS_CASE(PATH, SVS_LIST(as.path.points, as.path.count, Vec3)))),
           SVS_REMOVED(luck));
