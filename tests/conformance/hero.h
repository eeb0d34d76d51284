// The type and the value that every binding writes and reads.
#pragma once

#include <savestone/describe.h>

typedef enum { Warrior, Mage, Thief } Job;
typedef enum { Wet = 1, Burnt = 2, Frozen = 4 } Marks;

typedef struct {
    int32_t item;
    int16_t count;
    bool equipped;
} Stack;

typedef struct {
    char *key;
    int32_t value;
} Count;

typedef struct {
    int32_t key;
    double value;
} Timer;

typedef struct {
    int32_t edge;
} Blade;

typedef struct {
    uint8_t charges;
} Rod;

typedef struct Quest {
    char *title;
    struct Quest *steps;
    size_t step_count;
} Quest;

typedef struct {
    char *name;
    int32_t level;
    uint64_t seed;
    int64_t debt;
    float health;
    double ratio;
    bool alive;
    Job job;
    Marks marks;
    float pos[3];
    Stack *bag;
    size_t bag_count;
    Count *counts;
    size_t count_count;
    Timer *timers;
    size_t timer_count;
    uint8_t *portrait;
    size_t portrait_size;
    int32_t *lucky;
    Stack *gift;
    int hand_kind;
    union {
        Blade sword;
        Rod wand;
    };
    double *special;
    size_t special_count;
    Quest quest;
} Hero;

enum { Sword, Wand };

SVS_ENUM(Job, Warrior, Mage, Thief);
SVS_FLAGS(Marks, Wet, Burnt, Frozen);
SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count), SVS_FIELD(equipped));
SVS_STRUCT(Count, SVS_FIELD(key), SVS_FIELD(value));
SVS_STRUCT(Timer, SVS_FIELD(key), SVS_FIELD(value));
SVS_STRUCT(Blade, SVS_FIELD(edge));
SVS_STRUCT(Rod, SVS_FIELD(charges));
SVS_STRUCT(Quest, SVS_FIELD(title), SVS_LIST(steps, step_count, Quest));
SVS_STRUCT(Hero, SVS_FIELD(name), SVS_FIELD(level), SVS_FIELD(seed), SVS_FIELD(debt),
           SVS_FIELD(health), SVS_FIELD(ratio), SVS_FIELD(alive), SVS_FIELD_OF(job, Job),
           SVS_FIELD_OF(marks, Marks), SVS_FIELD(pos), SVS_LIST(bag, bag_count, Stack),
           SVS_MAP(counts, count_count, Count, key), SVS_MAP(timers, timer_count, Timer, key),
           SVS_BYTES(portrait, portrait_size), SVS_OPTIONAL(lucky, int32_t),
           SVS_OPTIONAL(gift, Stack),
           SVS_UNION(hand, hand_kind,
                     (SVS_CASE(Sword, SVS_FIELD_OF(sword, Blade)),
                      SVS_CASE(Wand, SVS_FIELD_OF(wand, Rod)))),
           SVS_LIST(special, special_count, double), SVS_FIELD_OF(quest, Quest));
