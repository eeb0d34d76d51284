// The commands for saves, as the help and the man page show them.
#include "saves.h"

#define OPTIONS(...)                                                                               \
    .options = (const command_option[]) {                                                          \
        __VA_ARGS__, {}                                                                            \
    }
#define JSON_OPTION {.name = "json", .help = "Print JSON, for scripts"}
#define COMPACT_OPTION {.name = "compact", .help = "Print the JSON on one line"}
#define PROTO_OPTIONS                                                                              \
    {.name = "proto",                                                                              \
     .value = "SET",                                                                               \
     .help = "A descriptor set from protoc --include_imports -o"},                                 \
        {.name = "message", .value = "NAME", .help = "The message in that set, such as game.Save"}

static const command_option key_options[] = {
    {.name = "key-file", .value = "FILE", .help = "The 32-byte key of an encrypted slot"},
    {.name = "accept-plaintext",
     .help = "With a key, also load a slot that is not encrypted; a save then encrypts it"},
    {},
};

const command save_commands[] = {
    {
        .name = "import",
        .operands = "FILE SLOT",
        .summary = "Store a JSON or protobuf file as one entry of a slot",
        .details =
            "Makes a new generation, and the slot itself if there is none; with --key-file a "
            "new slot is encrypted. JSON needs no schema. FILE may be - for standard input.\n"
            "An entry that a game wrote keeps its type if the JSON fits it, so a save can be "
            "exported, edited and imported again.",
        .example = "savestone import save.json hero.sav\n"
                   "savestone import save.bin hero.sav --proto game.pb --message game.Save",
        OPTIONS({.name = "entry", .value = "KEY", .help = "The entry's name. Default: main"},
                {.name = "all", .help = "FILE is an object of entries, as export prints it"},
                {.name = "game-version",
                 .value = "N",
                 .help = "The game's save version, for a new slot. Default: 1"},
                PROTO_OPTIONS),
        .shared_options = key_options,
        .run = run_import,
    },
    {
        .name = "export",
        .operands = "SLOT",
        .summary = "Print a slot's entries as JSON, or one as protobuf",
        .details = "Without --entry it prints an object that holds every entry. A float that is "
                   "not finite is printed as NaN, Infinity or -Infinity, which import, Python and "
                   "Unity read and JSON.parse does not.",
        .example = "savestone export hero.sav --entry main > save.json",
        OPTIONS({.name = "entry", .value = "KEY", .help = "Print only this entry"},
                {.name = "generation", .value = "N", .help = "Read this kept generation"},
                COMPACT_OPTION, PROTO_OPTIONS),
        .shared_options = key_options,
        .run = run_export,
    },
    {
        .name = "get",
        .operands = "SLOT PATH",
        .summary = "Print one value as JSON",
        .details =
            "PATH starts with an entry's name. Names that are not plain words go in brackets "
            "and quotes, as in flags[\"door 1\"]. SLOT@N reads the kept generation N.",
        .example = "savestone get hero.sav 'player.bag[2].count'",
        OPTIONS(COMPACT_OPTION),
        .shared_options = key_options,
        .run = run_get,
    },
    {
        .name = "set",
        .operands = "SLOT PATH JSON",
        .summary = "Change one value, in a new generation",
        .details = "The value keeps the type that it was stored with, and one that does not fit is "
                   "refused. The slot keeps its version and its summary.",
        .example = "savestone set hero.sav player.gold 500\n"
                   "savestone set hero.sav player.name '\"Ada\"'\n"
                   "savestone set hero.sav 'player.bag[-]' '{\"item\": 7, \"count\": 1}' --add",
        OPTIONS({.name = "add",
                 .help = "PATH may be a new map key, a new entry, or [-] for a list's end"}),
        .shared_options = key_options,
        .run = run_set,
    },
    {
        .name = "remove",
        .operands = "SLOT PATH",
        .summary = "Remove an element, a map key or an entry, in a new generation",
        .example = "savestone remove hero.sav 'player.bag[2]'",
        .shared_options = key_options,
        .run = run_remove,
    },
    {
        .name = "list",
        .operands = "STORE",
        .summary = "List a folder's slots, the one saved last first",
        .example = "savestone list saves",
        OPTIONS(JSON_OPTION),
        .shared_options = key_options,
        .run = run_list,
    },
    {
        .name = "info",
        .operands = "SLOT",
        .summary = "Show a slot's summary, version, entries and sizes",
        .example = "savestone info hero.sav",
        OPTIONS(JSON_OPTION),
        .shared_options = key_options,
        .run = run_info,
    },
    {
        .name = "history",
        .operands = "SLOT",
        .summary = "List the kept generations, newest first",
        .example = "savestone history hero.sav --json",
        OPTIONS(JSON_OPTION),
        .shared_options = key_options,
        .run = run_history,
    },
    {
        .name = "diff",
        .operands = "A B",
        .summary = "List the values that differ between two saves",
        .details = "Each of A and B is a SLOT, or SLOT@N for the kept generation N. It prints "
                   "nothing if they are equal, and exits with 0 either way.",
        .example = "savestone diff hero.sav@6 hero.sav",
        .shared_options = key_options,
        .run = run_diff,
    },
    {
        .name = "restore",
        .operands = "SLOT",
        .summary = "Make an older generation current, as a new one",
        .example = "savestone restore hero.sav --generation 6",
        OPTIONS({.name = "generation", .value = "N", .help = "Restore this kept generation"},
                {.name = "stable", .help = "Restore the newest one that is not a timed snapshot"},
                {.name = "backup", .help = "Restore what the slot held before its last new game"}),
        .shared_options = key_options,
        .run = run_restore,
    },
    {
        .name = "verify",
        .operands = "SLOT",
        .summary = "Check both of a slot's files",
        .details = "Exits with 1 if either is damaged or missing. Without its key, an encrypted "
                   "slot's checksums are checked, but not its entries.",
        .example = "savestone verify hero.sav",
        .shared_options = key_options,
        .run = run_verify,
    },
    {
        .name = "repair",
        .operands = "SLOT",
        .summary = "Rebuild a damaged file from the slot's other one",
        .details = "Damaged files are kept aside under other names. It needs no key.",
        .example = "savestone repair hero.sav",
        .shared_options = key_options,
        .run = run_repair,
    },
    {
        .name = "check",
        .operands = "OLD NEW",
        .summary = "Tell whether an update would still load old saves",
        .details =
            "Each of OLD and NEW is a SLOT, or a schema that a game wrote with "
            "svs_schema_dump. It lists each change, and exits with 1 if NEW would lose or "
            "refuse any of OLD's data. A type that a game declared is judged for every value "
            "that it can hold, and imported data by loading it.",
        .example = "savestone check shipped/schema.json build/schema.json",
        OPTIONS({.name = "except",
                 .value = "KEYS",
                 .help = "Entries that a migration step handles or that were dropped on purpose, "
                         "separated by commas"}),
        .shared_options = key_options,
        .run = run_check,
    },
#ifndef _WIN32
    {
        .name = "sync",
        .operands = "STORE URL",
        .summary = "Sync a folder of slots with an S3-compatible bucket",
        .details =
            "URL is s3://bucket/prefix or http(s)://host/bucket/prefix. Requests are signed with "
            "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN and AWS_REGION; s3:// "
            "goes "
            "to AWS_ENDPOINT_URL if that is set.\n"
            "It exits with 1 unless every slot ends in step. A conflict keeps both saves until "
            "'savestone resolve' picks one. Encrypted slots sync without their key; with it, "
            "downloads are also authenticated.",
        .example = "savestone sync saves s3://ember-road/players/42",
        .shared_options = key_options,
        .run = run_sync,
    },
#endif
    {
        .name = "resolve",
        .operands = "SLOT",
        .summary = "End a conflict between two devices' saves",
        .details = "Makes a save that continues every version, so no device asks again. 'savestone "
                   "info' shows the versions.",
        .example = "savestone resolve hero.sav --keep other",
        OPTIONS({.name = "keep",
                 .value = "WHICH",
                 .help = "local, other, or the number of one of several others"}),
        .shared_options = key_options,
        .run = run_resolve,
    },
    {},
};
