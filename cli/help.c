#include "help.h"

#include <stdio.h>
#include <string.h>

constexpr int page_width = 80;

static const char purpose[] = "inspect, mend and sync a game's saves, and check its tables";
static const char conventions[] =
    "SLOT is the path of a .sav file. Results go to standard output; errors, warnings and progress "
    "go to standard error. A command that only reads changes no file.\n"
    "The exit status is 0 when done, 1 if the data is at fault or a check failed, and 2 for wrong "
    "usage.";

/// Prints paragraphs from column `indent`, where the cursor already is.
static void print_wrapped(const char *text, int indent) {
    for (int column = indent; *text;) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > page_width) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n') {
            printf("\n\n%*s", indent, "");
            column = indent;
        }
        if (*text) text++;
    }
    putchar('\n');
}

static void print_item(const char *label, const char *text, int indent) {
    const int used = printf("  %s", label);
    if (used + 2 > indent)
        printf("\n%*s", indent, "");
    else
        printf("%*s", indent - used, "");
    print_wrapped(text, indent);
}

typedef struct label {
    char text[80];
} label;

static label option_label(const command_option *option) {
    label made;
    const char letter[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(made.text, sizeof made.text, "%s--%s%s%s", option->letter ? letter : "", option->name,
             option->value ? " " : "", option->value ? option->value : "");
    return made;
}

void print_overview(const char *prefix) {
    printf("savestone: %s\n\nUsage: savestone COMMAND [OPTIONS]\n\nCommands:\n", purpose);
    const command *each;
    for (size_t i = 0; (each = command_at(i)); i++)
        if (strncmp(each->name, prefix, strlen(prefix)) == 0)
            print_item(each->name, each->summary, 16);
    putchar('\n');
    print_wrapped(conventions, 0);
    puts("\n'savestone COMMAND --help' shows a command's options, with an example.");
}

void print_command_help(const command *of) {
    printf("Usage: savestone %s %s [OPTIONS]\n\n%s.\n", of->name, of->operands, of->summary);
    if (of->details) {
        putchar('\n');
        print_wrapped(of->details, 0);
    }
    puts("\nOptions:");
    const command_option *option;
    for (size_t i = 0; (option = command_option_at(of, i)); i++)
        print_item(option_label(option).text, option->help, 22);
    print_item("-h, --help", "Show this help", 22);
    fputs("\nExample:\n  ", stdout);
    for (const char *c = of->example; *c; c++) *c == '\n' ? fputs("\n  ", stdout) : putchar(*c);
    putchar('\n');
}

/// Prints one line of roff, or several with `line_break` between them.
static void print_roff(const char *text, const char *line_break) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        switch (*text) {
        case '\n': printf("%s\\&", line_break); break;
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        default: putchar(*text);
        }
    }
    putchar('\n');
}

static void print_man_section(const command *of) {
    printf(".SS savestone %s %s\n%s.\n", of->name, of->operands, of->summary);
    if (of->details) print_roff(of->details, "\n.PP\n");
    const command_option *option;
    for (size_t i = 0; (option = command_option_at(of, i)); i++) {
        fputs(".TP\n.B ", stdout);
        print_roff(option_label(option).text, "");
        print_roff(option->help, " ");
    }
    puts(".PP\nExample:\n.IP\n.EX");
    print_roff(of->example, "\n");
    puts(".EE");
}

void print_man_page(void) {
    printf(".TH SAVESTONE 1 \"\" \"savestone %s\"\n.nh\n.ad l\n", svs_version());
    printf(".SH NAME\nsavestone \\- %s\n", purpose);
    puts(".SH SYNOPSIS\n.B savestone\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION");
    print_roff(conventions, "\n.PP\n");
    puts(".SH COMMANDS");
    for (size_t i = 0; command_at(i); i++) print_man_section(command_at(i));
}
