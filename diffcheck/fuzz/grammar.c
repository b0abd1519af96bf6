/* Reads the embedded grammar, and lets the user choose among its features. */
#include "core/suggest.h"
#include "diffcheck/case/series.h"
#include "diffcheck/fuzz/draft.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

extern const twin_embedded_file twin_grammar_files[];

typedef struct grammar_reader {
    twin_generator *grammar;
    twin_arena *arena;
    twin_rule *rule; /* the one being read */
} grammar_reader;

static _Noreturn void refuse(const grammar_reader *self, const char *line)
{
    twin_arena_fail(self->arena, TWIN_ERR_INTERNAL, "the grammar of kernels is broken: %s", line);
}

/* Takes the next word off `*text`. It is empty at the end. */
static const char *take_word(const grammar_reader *self, const char **text)
{
    const char *start = *text + strspn(*text, " ");
    size_t length = strcspn(start, " ");
    *text = start + length + strspn(start + length, " ");
    return twin_arena_string(self->arena, start, length);
}

static twin_guards declare_guard(const grammar_reader *self, const char *name)
{
    twin_generator *grammar = self->grammar;
    void **slot = twin_map_slot(&grammar->guards, self->arena, name, strlen(name));
    if (!*slot) {
        if (grammar->guard_count == TWIN_MOST_GUARDS) {
            refuse(self, name);
        }
        twin_guards bit = (twin_guards)1 << grammar->guard_count++;
        *slot = twin_arena_copy(self->arena, &bit, sizeof bit);
    }
    return *(const twin_guards *)*slot;
}

static void read_feature(const grammar_reader *self, const char *rest)
{
    twin_fuzz_feature feature = {.name = take_word(self, &rest)};
    feature.percent = (unsigned)strtoul(take_word(self, &rest), NULL, 10);
    feature.description = rest;
    declare_guard(self, feature.name);
    TWIN_PUSH(self->arena, self->grammar->features, self->grammar->feature_count, feature);
}

static void read_heading(grammar_reader *self, const char *line)
{
    static const char need[] = "need ";
    twin_generator *grammar = self->grammar;
    const char *name = twin_arena_string(self->arena, line + 1, strcspn(line + 1, "]"));
    self->rule = TWIN_NEW(self->arena, twin_rule);
    if (strncmp(name, need, strlen(need)) == 0) {
        self->rule->name = name + strlen(need);
        TWIN_PUSH(self->arena, grammar->needs, grammar->need_count, self->rule);
        return;
    }
    void **slot = twin_map_slot(&grammar->rules, self->arena, name, strlen(name));
    if (*slot) {
        refuse(self, line);
    }
    self->rule->name = name;
    *slot = self->rule;
}

static void add_production(const grammar_reader *self, twin_production production, const char *line)
{
    if (!self->rule) {
        refuse(self, line);
    }
    production.key = twin_random_stream(twin_random_stream(0, self->rule->name), production.text);
    TWIN_PUSH(self->arena, self->rule->productions, self->rule->count, production);
}

static const char *after_bar(const grammar_reader *self, const char *line)
{
    const char *bar = strchr(line, '|');
    if (!bar) {
        refuse(self, line);
    }
    return bar + 1 + (bar[1] == ' ');
}

static void read_production(const grammar_reader *self, const char *line)
{
    const char *rest = line;
    twin_production production = {.text = after_bar(self, line)};
    production.weight = (unsigned)strtoul(take_word(self, &rest), NULL, 10);
    while (*rest != '|') {
        const char *guard = take_word(self, &rest);
        if (*guard == '!') {
            production.forbidden |= declare_guard(self, guard + 1);
        } else {
            production.required |= declare_guard(self, guard);
        }
    }
    add_production(self, production, line);
}

static void read_continuation(const grammar_reader *self, const char *line)
{
    if (!self->rule || !self->rule->count) {
        refuse(self, line);
    }
    twin_production *last = &self->rule->productions[self->rule->count - 1];
    last->text = twin_arena_format(self->arena, "%s\n%s", last->text, after_bar(self, line));
}

static void read_directive(const grammar_reader *self, const char *line)
{
    const char *rest = line;
    const char *keyword = take_word(self, &rest);
    if (strcmp(keyword, "feature") == 0) {
        read_feature(self, rest);
    } else if (strcmp(keyword, "coin") == 0) {
        TWIN_PUSH(self->arena, self->grammar->coins, self->grammar->coin_count, rest);
    } else if (strcmp(keyword, "words") == 0) {
        while (*rest) {
            add_production(self, (twin_production){.weight = 1, .text = take_word(self, &rest)},
                           line);
        }
    } else {
        refuse(self, line);
    }
}

static void read_file(grammar_reader *self, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *line = twin_arena_string(self->arena, text, length);
        text += length + (text[length] == '\n');
        if (*line == '[') {
            read_heading(self, line);
        } else if (isdigit((unsigned char)*line)) {
            read_production(self, line);
        } else if (*line == ' ') {
            read_continuation(self, line);
        } else if (*line && *line != '#') {
            read_directive(self, line);
        }
    }
}

twin_generator *twin_generator_create(twin_arena *arena)
{
    twin_generator *grammar = TWIN_NEW(arena, twin_generator);
    for (const twin_embedded_file *file = twin_grammar_files; file->name; file++) {
        read_file(&(grammar_reader){.grammar = grammar, .arena = arena}, file->text);
    }
    return grammar;
}

const twin_fuzz_feature *twin_generator_feature(const twin_generator *generator, size_t index)
{
    return index < generator->feature_count ? &generator->features[index] : NULL;
}

twin_status twin_generator_force(twin_generator *generator, const char *feature, bool on)
{
    const char *names[TWIN_MOST_GUARDS];
    size_t index = 0;
    for (size_t i = 0; i < generator->feature_count; i++) {
        names[i] = generator->features[i].name;
    }
    const twin_status status =
        twin_name_find(&index, "feature", feature, names, generator->feature_count);
    if (status == TWIN_OK) {
        generator->features[index].percent = on ? 100 : 0;
    }
    return status;
}
