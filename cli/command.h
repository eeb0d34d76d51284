// What a command is. Parsing, --help and the man page all come from these descriptions.
#pragma once

#include <savestone/base.h>

typedef enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAULT = 1, ///< The data is at fault, or a check failed.
    EXIT_USAGE = 2,
} exit_status;

typedef struct command_option {
    const char *name;  ///< Without the dashes. Null ends a list.
    const char *value; ///< What the help calls its value, such as "FILE". Null if it takes none.
    const char *help;
    char letter; ///< Its short form, if it has one.
} command_option;

constexpr size_t max_operands = 4;
constexpr size_t max_options = 24;

typedef struct command command;

/// A parsed command line. It has as many operands as the command allows.
typedef struct arguments {
    const command *command;
    const char *operands[max_operands]; ///< Null for an optional one that was left out.
    size_t operand_count;
    const char *values[max_options];
} arguments;

struct command {
    const char *name;              ///< One word or two: "info", "table cat". Null ends a list.
    const char *operands;          ///< Such as "FILE ID [COLUMN]". Brackets mark an optional one.
    const char *summary;           ///< One short line, without a full stop.
    const char *details;           ///< Sentences, with "\n" between paragraphs. May be null.
    const char *example;           ///< One command line or several, with "\n" between them.
    const command_option *options; ///< May be null.
    const command_option *shared_options; ///< Those that its neighbours take too. May be null.
    exit_status (*run)(const arguments *given);
};

/// The option at `index` of both lists together, or null past the end.
const command_option *command_option_at(const command *of, size_t index);

/// Fills `given` from the words after the command's name, which start at `words[1]`. Sets
/// `*wants_help` instead if --help is among them.
exit_status parse_arguments(const command *of, int count, char **words, arguments *given,
                            bool *wants_help);

/// The option's value; "" if it takes none; null if it was not given or the command lacks it.
const char *option_value(const arguments *given, const char *name);
/// Reads a whole number from 1 up. Leaves `*number` alone if the option was not given.
exit_status option_number(const arguments *given, const char *name, uint64_t *number);
/// Whether `text` is a whole number from 1 up, in decimal.
bool parse_number(const char *text, uint64_t *number);

/// Prints the message and how to get help, and gives EXIT_USAGE. `of` may be null.
exit_status usage_error(const command *of, const char *format, ...) SVS_PRINTF(2, 3);

/// Returns from the calling function unless `call` gives EXIT_DONE.
#define REQUIRE(call)                                                                              \
    do {                                                                                           \
        const exit_status required = (call);                                                       \
        if (required != EXIT_DONE) return required;                                                \
    } while (0)

/// The command at `index` in the order of the help, or null past the end.
const command *command_at(size_t index);

extern const command save_commands[];
extern const command table_commands[];
