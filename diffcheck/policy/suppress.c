/* Reading suppression rules, and holding findings against them. */
#include "diffcheck/policy/suppress.h"

#include "core/file.h"
#include "core/names.h"
#include "core/suggest.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_WORD = 255
};

typedef enum key {
    KEY_KIND,
    KEY_FUNCTION,
    KEY_VARIABLE,
    KEY_FILE,
    KEY_LINE,
    KEY_COUNT
} key;

static const char *const key_names[KEY_COUNT] = {"kind", "function", "variable", "file", "line"};
static const char separators[] = " \t\r,";

/* What a rule leaves open is "". */
typedef struct rule {
    char values[KEY_COUNT][LONGEST_WORD + 1];
    bool has_words;
} rule;

static twin_status choose(const char *noun, const char *word, const char *const *names,
                          size_t count, size_t *out)
{
    for (*out = 0; *out < count; ++*out) {
        if (strcmp(word, names[*out]) == 0) {
            return TWIN_OK;
        }
    }
    twin_arena arena = {0};
    const char *hint = twin_suggest(&arena, word, names, count);
    twin_error_set("\"%s\" is not %s; %s", word, noun, hint ? hint : "");
    twin_arena_release(&arena);
    return TWIN_ERR_ARGUMENT;
}

static twin_status check_kind(const char *word)
{
    const char *names[TWIN_FINDING_KIND_COUNT];
    size_t count = 0;
    for (int kind = TWIN_FINDING_HANG; kind < TWIN_FINDING_KIND_COUNT; kind++) {
        names[count++] = twin_finding_kind_name((twin_finding_kind)kind);
    }
    size_t index = 0;
    return choose("a kind that can be suppressed", word, names, count, &index);
}

static twin_status read_word(rule *self, char *word)
{
    char *value = strchr(word, '=');
    size_t index = KEY_KIND;
    if (value) {
        *value++ = '\0';
        twin_status status = choose("a key", word, key_names, KEY_COUNT, &index);
        if (status != TWIN_OK) {
            return status;
        }
    } else {
        value = word;
    }
    if (!*value || self->values[index][0]) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a rule takes one value for its %s", key_names[index]);
    }
    if (index == KEY_LINE && value[strspn(value, "0123456789")]) {
        return twin_fail(TWIN_ERR_ARGUMENT, "\"%s\" is not a line's number", value);
    }
    snprintf(self->values[index], sizeof self->values[index], "%s", value);
    self->has_words = true;
    return index == KEY_KIND ? check_kind(value) : TWIN_OK;
}

/* Reads one rule, which may have no words, and moves `text` past it. */
static twin_status read_rule(rule *out, const char **text)
{
    *out = (rule){0};
    const char *start = *text;
    const char *end = start + strcspn(start, ";#\r\n");
    *text = *end == '#' ? end + strcspn(end, "\r\n") : end + (*end != '\0');
    for (const char *at = start + strspn(start, separators); at < end;) {
        size_t length = strcspn(at, " \t\r,;#\n");
        char word[LONGEST_WORD + 1];
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        twin_status status =
            length > LONGEST_WORD
                ? twin_fail(TWIN_ERR_ARGUMENT, "a word may have %d characters", LONGEST_WORD)
                : read_word(out, word);
        if (status != TWIN_OK) {
            return twin_fail(status, "the suppression \"%.*s\": %s", (int)strcspn(start, ";#\r\n"),
                             start, twin_last_error());
        }
        at += length + strspn(at + length, separators);
    }
    return TWIN_OK;
}

twin_status twin_suppressions_check(const char *rules)
{
    twin_status status = TWIN_OK;
    while (rules && *rules && status == TWIN_OK) {
        rule unused;
        status = read_rule(&unused, &rules);
    }
    return status;
}

static bool fits(const rule *self, key which, const char *text)
{
    return !self->values[which][0] || (text && fnmatch(self->values[which], text, 0) == 0);
}

static bool covers_place(const rule *self, const char *function, const twin_place *place)
{
    const char *line = self->values[KEY_LINE];
    return fits(self, KEY_FUNCTION, function) &&
           (fits(self, KEY_FILE, place->file) ||
            (place->file && fits(self, KEY_FILE, twin_path_name(place->file)))) &&
           (!*line || strtoull(line, NULL, 10) == place->line);
}

bool twin_suppressions_cover(const char *rules, twin_finding_kind kind, const char *variable,
                             const twin_fault_site *sites, size_t site_count)
{
    while (rules && *rules) {
        rule each;
        bool applies = read_rule(&each, &rules) == TWIN_OK && each.has_words &&
                       fits(&each, KEY_KIND, twin_finding_kind_name(kind)) &&
                       fits(&each, KEY_VARIABLE, variable);
        for (size_t i = 0; applies && i < site_count; i++) {
            if (covers_place(&each, sites[i].function, &sites[i].place)) {
                return true;
            }
        }
    }
    return false;
}
