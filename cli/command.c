#include "command.h"

#include "output.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/// What getopt_long gives for the first option that has no letter.
constexpr int first_long_code = 256;

const command_option *command_option_at(const command *of, size_t index) {
    const command_option *lists[] = {of->options, of->shared_options};
    for (size_t i = 0; i < 2; i++)
        for (const command_option *option = lists[i]; option && option->name; option++)
            if (index-- == 0) return option;
    return nullptr;
}

exit_status usage_error(const command *of, const char *format, ...) {
    char cause[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    fail("%s", cause);
    print_line(stderr, "Try 'savestone %s%s--help'.", of ? of->name : "", of ? " " : "");
    return EXIT_USAGE;
}

typedef struct getopt_tables {
    struct option longs[max_options + 2];
    char letters[2 * max_options + 4];
} getopt_tables;

static void fill_tables(const command *of, getopt_tables *tables) {
    char *letter = tables->letters + sprintf(tables->letters, "+:h");
    size_t i = 0;
    for (const command_option *option; (option = command_option_at(of, i)); i++) {
        assert(i < max_options);
        tables->longs[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, nullptr,
                            option->letter ? option->letter : first_long_code + (int)i};
        if (option->letter) *letter++ = option->letter;
        if (option->letter && option->value) *letter++ = ':';
    }
    tables->longs[i] = (struct option){"help", no_argument, nullptr, 'h'};
}

/// A negative number is an operand, so that `set SLOT hp -5` works as typed.
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]) &&
           strcmp(word, "-Infinity") != 0;
}

static exit_status take_option(const getopt_tables *tables, int code, const char *word,
                               arguments *given) {
    if (code == ':') return usage_error(given->command, "%s needs a value", word);
    for (size_t i = 0; tables->longs[i].name; i++) {
        if (tables->longs[i].val != code) continue;
        if (given->values[i])
            return usage_error(given->command, "--%s is given twice", tables->longs[i].name);
        given->values[i] = tables->longs[i].has_arg ? optarg : "";
        return EXIT_DONE;
    }
    return usage_error(given->command, "%s has no option %s", given->command->name, word);
}

static exit_status check_operand_count(const arguments *given) {
    size_t least = 0, most = 0;
    for (const char *word = given->command->operands; *word; word += strspn(word, " ")) {
        most++;
        if (*word != '[') least++;
        word += strcspn(word, " ");
    }
    assert(most <= max_operands);
    if (given->operand_count >= least && given->operand_count <= most) return EXIT_DONE;
    return usage_error(given->command, "%s takes %s, but was given %zu operand%s",
                       given->command->name, given->command->operands, given->operand_count,
                       given->operand_count == 1 ? "" : "s");
}

exit_status parse_arguments(const command *of, int count, char **words, arguments *given,
                            bool *wants_help) {
    getopt_tables tables = {};
    fill_tables(of, &tables);
    *given = (arguments){.command = of};
    bool options_ended = false;
    while (optind < count) {
        const char *word = words[optind];
        if (options_ended || !is_option(word)) {
            if (given->operand_count < max_operands) given->operands[given->operand_count] = word;
            given->operand_count++;
            optind++;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
            optind++;
        } else {
            const int code = getopt_long(count, words, tables.letters, tables.longs, nullptr);
            *wants_help = code == 'h';
            if (*wants_help) return EXIT_DONE;
            REQUIRE(take_option(&tables, code, word, given));
        }
    }
    return check_operand_count(given);
}

const char *option_value(const arguments *given, const char *name) {
    const command_option *option;
    for (size_t i = 0; (option = command_option_at(given->command, i)); i++)
        if (strcmp(option->name, name) == 0) return given->values[i];
    return nullptr;
}

bool parse_number(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    const uint64_t parsed = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || parsed == 0) return false;
    *number = parsed;
    return true;
}

exit_status option_number(const arguments *given, const char *name, uint64_t *number) {
    const char *text = option_value(given, name);
    if (!text || parse_number(text, number)) return EXIT_DONE;
    return usage_error(given->command, "--%s takes a whole number from 1 up, not \"%s\"", name,
                       text);
}
