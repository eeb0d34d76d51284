// The savestone command: finds the command that was named, and runs it.
#include "command.h"
#include "help.h"
#include "output.h"

#include <string.h>

#ifdef _WIN32
static const command *const groups[] = {save_commands};
#else
static const command *const groups[] = {save_commands, table_commands};
#endif

const command *command_at(size_t index) {
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        for (const command *each = groups[i]; each->name; each++)
            if (index-- == 0) return each;
    return nullptr;
}

static bool is(const char *word, const char *text) { return word && strcmp(word, text) == 0; }

static bool asks_for_help(const char *word) {
    return is(word, "help") || is(word, "--help") || is(word, "-h");
}

static bool has_first_word(const command *each, const char *word) {
    const size_t length = strcspn(each->name, " ");
    return strlen(word) == length && strncmp(each->name, word, length) == 0;
}

static exit_status run_command(const command *found, int count, char **words, bool wants_help) {
    arguments given;
    if (!wants_help) REQUIRE(parse_arguments(found, count, words, &given, &wants_help));
    if (!wants_help) return found->run(&given);
    print_command_help(found);
    return EXIT_DONE;
}

/// `words` starts at the command's name, and ends in a null.
static exit_status dispatch(int count, char **words, bool wants_help) {
    bool is_group = false;
    const command *each;
    for (size_t i = 0; (each = command_at(i)); i++) {
        if (!has_first_word(each, words[0])) continue;
        const char *space = strchr(each->name, ' ');
        if (!space) return run_command(each, count, words, wants_help);
        if (is(words[1], space + 1)) return run_command(each, count - 1, words + 1, wants_help);
        is_group = true;
    }
    if (!is_group) return usage_error(nullptr, "there is no command \"%s\"", words[0]);
    if (words[1] && !asks_for_help(words[1]))
        return usage_error(nullptr, "there is no command \"%s %s\"", words[0], words[1]);
    if (!words[1] && !wants_help)
        return usage_error(nullptr, "\"%s\" needs a command after it", words[0]);
    print_overview(words[0]);
    return EXIT_DONE;
}

static exit_status run(int count, char **words) {
    if (count <= 0) return usage_error(nullptr, "no command was given");
    if (is(words[0], "--version"))
        printf("savestone %s\n", svs_version());
    else if (!asks_for_help(words[0]))
        return dispatch(count, words, false);
    else if (is(words[1], "--man"))
        print_man_page();
    else if (words[1] && !asks_for_help(words[1]))
        return dispatch(count - 1, words + 1, true);
    else
        print_overview("");
    return EXIT_DONE;
}

int main(int argc, char **argv) {
#ifdef _WIN32
    prepare_windows_streams();
#else
    setvbuf(stderr, nullptr, _IOLBF, BUFSIZ);
#endif
    return (int)finish_output(run(argc - 1, argv + 1));
}
