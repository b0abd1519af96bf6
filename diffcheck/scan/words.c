/* Runs of words, and their brackets. */
#include "diffcheck/scan/tree.h"

#include <string.h>

twin_scan_name *twin_scan_intern(twin_scan *scan, const char *text, size_t length)
{
    twin_scan_name *name = twin_map_get(&scan->names, text, length);
    if (!name) {
        name = TWIN_NEW(&scan->arena, twin_scan_name);
        name->text = twin_arena_string(&scan->arena, text, length);
        *twin_map_slot(&scan->names, &scan->arena, text, length) = name;
    }
    return name;
}

bool twin_word_has_mark(twin_words within, const twin_word *word, char mark)
{
    return word < within.end && word->mark == mark;
}

bool twin_word_is(twin_words within, const twin_word *word, const char *name)
{
    return word < within.end && word->name && strcmp(word->name->text, name) == 0;
}

twin_word *twin_word_skip(twin_words within, twin_word *word)
{
    return word->span < within.end - word ? word + word->span + 1 : within.end;
}

twin_words twin_word_inside(twin_words within, twin_word *bracket)
{
    return (twin_words){bracket + 1, bracket->span < within.end - bracket ? bracket + bracket->span
                                                                          : within.end};
}

/* A `}` also closes any other bracket that was left open, so that one slip spoils little. */
void twin_words_pair(twin_arena *arena, twin_words words)
{
    twin_word **open = TWIN_NEW_ARRAY(arena, twin_word *, (size_t)(words.end - words.begin));
    size_t depth = 0;
    for (twin_word *word = words.begin; word < words.end; word++) {
        word->span = 0;
        if (strchr("([{", word->mark)) {
            word->span = (uint32_t)(words.end - word);
            open[depth++] = word;
        }
        bool closes = word->mark == '}';
        closes |= depth && strchr(")]", word->mark) && open[depth - 1]->mark != '{';
        while (closes && depth) {
            twin_word *opener = open[--depth];
            opener->span = (uint32_t)(word - opener);
            closes = word->mark == '}' && opener->mark != '{';
        }
    }
}

twin_words *twin_words_split(twin_arena *arena, twin_words list, size_t *count)
{
    twin_words *items = NULL;
    *count = 0;
    for (twin_word *start = list.begin; start < list.end;) {
        twin_word *end = start;
        while (end < list.end && end->mark != ',') {
            end = twin_word_skip(list, end);
        }
        TWIN_PUSH(arena, items, *count, ((twin_words){start, end}));
        start = end < list.end ? end + 1 : end;
    }
    return items;
}
