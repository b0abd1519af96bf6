/* Draws productions and expands their placeholders. */
#include "core/range.h"
#include "diffcheck/case/series.h"
#include "diffcheck/fuzz/draft.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_BINDINGS = 10,
    MOST_RATIONED = 5,
    MOST_CALL_DEPTH = 2
};

/* What the placeholders of one production share. */
typedef struct bindings {
    const char *bound[MOST_BINDINGS];
    const char *counter;
} bindings;

uint64_t twin_draft_bits(twin_draft *draft)
{
    return twin_random_bits(draft->stream, draft->draws++);
}

unsigned twin_draft_below(twin_draft *draft, uint64_t limit)
{
    return (unsigned)((unsigned __int128)twin_draft_bits(draft) * limit >> 64);
}

twin_guards twin_draft_guard(const twin_draft *draft, const char *name)
{
    const twin_guards *bit = twin_map_get(&draft->grammar->guards, name, strlen(name));
    return bit ? *bit : 0;
}

bool twin_draft_has(const twin_draft *draft, const char *feature)
{
    return (draft->features & twin_draft_guard(draft, feature)) != 0;
}

twin_draft_site twin_draft_start(const twin_draft *draft)
{
    return (twin_draft_site){
        .flags = draft->features, .type = draft->types[0], .outer = draft->types[0]};
}

const char *twin_draft_join(twin_draft *draft, const char *left, const char *separator,
                            const char *right)
{
    if (!*left || !*right) {
        return *left ? left : right;
    }
    return twin_arena_format(draft->arena, "%s%s%s", left, separator, right);
}

void twin_draft_refuse(twin_draft *draft, const char *what, const char *name)
{
    twin_arena_fail(draft->arena, TWIN_ERR_INTERNAL, "the grammar of kernels has no %s `%s`", what,
                    name);
}

static twin_guards guards_at(const twin_draft *draft, const twin_draft_site *site)
{
    const twin_draft_type type = site->type;
    const twin_scalar_info *info = &twin_scalars[type.scalar];
    const bool is_integer = !info->is_float, room = draft->spent < draft->budget;
    const struct {
        const char *name;
        bool holds;
    } facts[] = {
        {"integer", is_integer},
        {"float", !is_integer},
        {"signed", is_integer && info->is_signed},
        {"unsigned", is_integer && !info->is_signed},
        {"byte", is_integer && info->size == 1},
        {"short", is_integer && info->size <= 2},
        {"word", is_integer && info->size == 4},
        {"scalar", type.width == 1},
        {"vector", type.width > 1},
        {"three", type.width == 3},
        {"many", type.width > 4},
        {"used", twin_draft_type_index(draft, type) < draft->type_count},
        {"result-type", twin_draft_type_equals(type, site->result)},
        {"room", room},
        {"grow", site->depth < draft->most_depth && draft->spent < 2 * draft->budget},
        {"nest", room && site->nesting < TWIN_DRAFT_MOST_LOOPS},
        {"rationed", draft->rationed < MOST_RATIONED},
        {"in-loop", site->loops > 0},
        {"in-uniform-loop", site->uniform_loops > 0},
        {"in-helper", site->calls > 0},
        {"may-call", room && site->calls < MOST_CALL_DEPTH && site->loops + site->calls < 2},
    };
    twin_guards guards = site->flags;
    for (size_t i = 0; i < TWIN_COUNT(facts); i++) {
        guards |= facts[i].holds ? twin_draft_guard(draft, facts[i].name) : 0;
    }
    return guards;
}

/* Swarm testing within a rule: each kernel all but drops some productions, and favours a few. */
static uint64_t odds(const twin_draft *draft, const twin_production *production, twin_guards guards)
{
    static const unsigned scales[] = {1, 1, 8, 8, 8, 8, 16, 32};
    if ((production->required & ~guards) || (production->forbidden & guards)) {
        return 0;
    }
    uint64_t bias = twin_random_bits(draft->stream ^ production->key, 0);
    return (uint64_t)production->weight * scales[bias % TWIN_COUNT(scales)];
}

const char *twin_draft_apply(twin_draft *draft, twin_draft_site site, const twin_rule *rule)
{
    twin_guards guards = guards_at(draft, &site);
    uint64_t total = 0;
    for (size_t i = 0; i < rule->count; i++) {
        total += odds(draft, &rule->productions[i], guards);
    }
    if (!total) {
        return NULL;
    }
    const twin_production *chosen = rule->productions;
    for (uint64_t left = twin_draft_below(draft, total); left >= odds(draft, chosen, guards);
         chosen++) {
        left -= odds(draft, chosen, guards);
    }
    site.depth += (chosen->required & twin_draft_guard(draft, "grow")) != 0;
    site.nesting += (chosen->required & twin_draft_guard(draft, "nest")) != 0;
    draft->rationed += (chosen->required & twin_draft_guard(draft, "rationed")) != 0;
    draft->spent += site.type.width;
    return twin_draft_expand(draft, site, chosen->text);
}

static const char *take_name(twin_draft *draft, const char **text)
{
    const char *start = *text;
    while (isalpha((unsigned char)**text)) {
        ++*text;
    }
    return twin_arena_string(draft->arena, start, (size_t)(*text - start));
}

static const char *counter_of(twin_draft *draft, bindings *shared)
{
    if (!shared->counter) {
        shared->counter = twin_arena_format(draft->arena, "i%u", draft->names++);
    }
    return shared->counter;
}

/* Reads "{+a -b}". */
static void take_flags(twin_draft *draft, const char **text, twin_draft_site *site)
{
    while (**text != '}') {
        const char *sign = *text + 1;
        size_t length = strcspn(sign + 1, " }");
        const char *name = twin_arena_string(draft->arena, sign + 1, length);
        twin_guards bit = twin_draft_guard(draft, name);
        if (!bit) {
            twin_draft_refuse(draft, "guard", name);
        }
        site->flags = *sign == '+' ? site->flags | bit : site->flags & ~bit;
        *text = sign + 1 + length;
    }
    ++*text;
}

/* Reads what follows a `*`. */
static uint64_t take_count(twin_draft *draft, const char **text, twin_draft_type type)
{
    if (isdigit((unsigned char)**text)) {
        return (uint64_t)(*(*text)++ - '0');
    }
    const char *name = take_name(draft, text);
    uint64_t items = twin_range_items(&draft->range);
    if (strcmp(name, "W") == 0) {
        return type.width;
    }
    if (strcmp(name, "items") == 0) {
        return items;
    }
    if (strcmp(name, "data") != 0) {
        twin_draft_refuse(draft, "count", name);
    }
    return (items + TWIN_DRAFT_SPARE_INPUTS) * twin_draft_type_slots(type);
}

/* $i is the counter of the loop that a production writes, and $body brings it into scope. */
static void enter_loop(twin_draft *draft, twin_draft_site *site, bindings *shared)
{
    site->counters[site->loops++] = counter_of(draft, shared);
    if (site->flags & twin_draft_guard(draft, "together")) {
        site->uniform_loops = site->loops;
    }
}

static const char *expand_name(twin_draft *draft, twin_draft_site site, bindings *shared,
                               const char *name)
{
    if (strcmp(name, "i") == 0) {
        return counter_of(draft, shared);
    }
    if (strcmp(name, "body") == 0) {
        enter_loop(draft, &site, shared);
    }
    const char *fixed = twin_map_get(&draft->range_words, name, strlen(name));
    twin_draft_word *word = twin_draft_find_word(name);
    if (fixed || word) {
        return fixed ? fixed : word(draft, &site);
    }
    const twin_rule *rule = twin_map_get(&draft->grammar->rules, name, strlen(name));
    const char *text = rule ? twin_draft_apply(draft, site, rule) : NULL;
    if (!text) {
        twin_draft_refuse(draft, rule ? "production that fits for" : "rule", name);
    }
    return text;
}

/* Joined by halves, since an input has thousands of items. */
static const char *expand_list(twin_draft *draft, twin_draft_site site, bindings *shared,
                               const char *name, uint64_t count)
{
    if (count == 1) {
        return expand_name(draft, site, shared, name);
    }
    const char *first = expand_list(draft, site, shared, name, count / 2);
    const char *second = expand_list(draft, site, shared, name, count - count / 2);
    return twin_draft_join(draft, first, ", ", second);
}

/* `*text` is just past the `$`. */
static const char *take_placeholder(twin_draft *draft, twin_draft_site site, bindings *shared,
                                    const char **text)
{
    const twin_draft_type given = site.type;
    const char *name = take_name(draft, text);
    while (**text == ':' && isalpha((unsigned char)(*text)[1])) {
        ++*text;
        twin_draft_type changed = twin_draft_type_change(draft, &site, take_name(draft, text));
        site.outer = site.type;
        site.type = changed;
    }
    if (**text == '{') {
        take_flags(draft, text, &site);
    }
    uint64_t count = 1;
    if (**text == '*') {
        ++*text;
        count = take_count(draft, text, given);
    }
    if (**text != '#') {
        return expand_list(draft, site, shared, name, count);
    }
    const char **bound = &shared->bound[(*text)[1] - '0'];
    *text += 2;
    if (!*bound) {
        *bound = expand_list(draft, site, shared, name, count);
    }
    return *bound;
}

const char *twin_draft_expand(twin_draft *draft, twin_draft_site site, const char *text)
{
    bindings shared = {0};
    const char *start = text;
    const char *done = "";
    for (const char *mark; (mark = strchr(text, '$'));) {
        const char *before = text;
        text = mark + 1;
        const char *filled = take_placeholder(draft, site, &shared, &text);
        /* A word that is left out takes its space with it. */
        text += !*filled && *text == ' ' && (mark == start || mark[-1] == '*');
        done =
            twin_arena_format(draft->arena, "%s%.*s%s", done, (int)(mark - before), before, filled);
    }
    return twin_draft_join(draft, done, "", text);
}
