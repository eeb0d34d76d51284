// Names that other programs wrote in their own case style.
#include "base/error.h"
#include "base/memory.h"
#include "schema/match.h"
#include "value/scalar.h"

#include <string.h>

static char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c; }

bool svs__equals_any_case(const char *text, size_t size, const char *word) {
    for (size_t i = 0; i < size; i++) {
        if (!word[i] || ascii_lower(text[i]) != ascii_lower(word[i])) return false;
    }
    return word[size] == '\0';
}

static bool separates_words(char c) { return c == '_' || c == '-' || c == ' '; }

static bool same_letters(const char *a, size_t a_size, svs_span name) {
    const char *b = name.data;
    bool any = false;
    for (size_t i = 0, j = 0;; i++, j++, any = true) {
        while (i < a_size && separates_words(a[i])) i++;
        while (j < name.size && separates_words(b[j])) j++;
        if (i == a_size || j == name.size) return any && i == a_size && j == name.size;
        if (ascii_lower(a[i]) != ascii_lower(b[j])) return false;
    }
}

bool svs__names_include_loosely(const char *names, svs_span name) {
    while (names && *names) {
        const size_t size = strcspn(names, ",");
        if (same_letters(names, size, name)) return true;
        names += size + (names[size] == ',');
    }
    return false;
}

// The size of what all members start with, up to an underscore: the JOB_ of JOB_MAGE. C needs such
// a prefix, and the languages that a game is ported from do not.
static size_t shared_prefix(const svs_type *type) {
    if (type->kind == SVS_STRUCT || type->field_count < 2) return 0;
    const char *first = type->fields[0].name;
    size_t size = strlen(first);
    for (size_t i = 1; size && i < type->field_count; i++) {
        size_t same = 0;
        while (same < size && type->fields[i].name[same] == first[same]) same++;
        size = same;
    }
    while (size && first[size - 1] != '_') size--;
    return size;
}

static svs_status match_letters(const svs_type *type, size_t prefix, svs_span name,
                                const svs_field **match, svs_error *error) {
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if (!same_letters(field->name + prefix, strlen(field->name) - prefix, name) &&
            !svs__names_include_loosely(field->was, name)) {
            continue;
        }
        if (*match) {
            return svs_fail(error, SVS_MISMATCH,
                            "\"%.*s\" is ambiguous: it could mean %s or %s. Spell it exactly",
                            (int)svs__min(name.size, 60), (const char *)name.data, (*match)->name,
                            field->name);
        }
        *match = field;
    }
    return SVS_OK;
}

svs_status svs__match_loosely(const svs_type *type, svs_span name, const svs_field **match,
                              svs_error *error) {
    *match = svs__match_name(type, name.data, name.size);
    if (*match || svs__names_include(type->removed, name.data, name.size)) return SVS_OK;
    TRY(match_letters(type, 0, name, match, error));
    const size_t prefix = *match ? 0 : shared_prefix(type);
    return prefix ? match_letters(type, prefix, name, match, error) : SVS_OK;
}
