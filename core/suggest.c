/* The closest of a list of names, by edit distance. */
#include "core/suggest.h"

#include "core/text.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_NAME = 48,
    MOST_LISTED = 24
};

/* Insertions, deletions, replacements and swaps of neighbours; case is free. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME);
    size_t columns = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                twin_min(twin_min(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = twin_min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

const char *twin_suggest(twin_arena *arena, const char *name, const char *const *names,
                         size_t count)
{
    const char *closest = NULL;
    size_t best = (strlen(name) + 1) / 3 + 1;
    for (size_t i = 0; i < count; i++) {
        size_t edits = distance(name, names[i]);
        if (edits < twin_min(best, 4)) {
            best = edits;
            closest = names[i];
        }
    }
    if (closest) {
        return twin_arena_format(arena, "did you mean \"%s\"?", closest);
    }
    const char *list = count ? "choose from" : "there are none";
    for (size_t i = 0; list && i < twin_min(count, MOST_LISTED); i++) {
        list = twin_arena_format(arena, "%s%s \"%s\"", list, i ? "," : "", names[i]);
    }
    return list && count > MOST_LISTED ? twin_arena_format(arena, "%s, ...", list) : list;
}

twin_status twin_name_find(size_t *index, const char *noun, const char *name,
                           const char *const *names, size_t count)
{
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(name, names[*index]) == 0) {
            return TWIN_OK;
        }
    }
    twin_arena arena = {0};
    const char *hint = twin_suggest(&arena, name, names, count);
    twin_error_set("there is no %s \"%s\"; %s", noun, name, hint ? hint : "");
    twin_arena_release(&arena);
    return TWIN_ERR_ARGUMENT;
}
