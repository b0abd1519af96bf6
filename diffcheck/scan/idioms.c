/* The idioms, and the walk that finds them in a kernel and in all that it calls. */
#include "diffcheck/scan/tree.h"

#include <string.h>

const twin_idiom_info twin_idioms[TWIN_IDIOM_COUNT] = {
    [TWIN_IDIOM_LOCAL_FLOAT_CAS] = {"local-float-cas",
                                    "a compare-and-swap loop on floats in local memory",
                                    {"local_float_sum", "moments_atomic"}},
    [TWIN_IDIOM_RETURN_BEFORE_BARRIER] = {"return-before-barrier",
                                          "a return from the kernel before a barrier",
                                          {"padded_lookup", "padded_collatz"}},
    [TWIN_IDIOM_SEARCH_BEFORE_BARRIER] = {"search-before-barrier",
                                          "a `while` loop that tests memory, before a barrier",
                                          {"rank_search"}},
    [TWIN_IDIOM_BRANCH_IN_BARRIER_LOOP] = {"branch-in-barrier-loop",
                                           "a loop that holds both a barrier and an `if`",
                                           {"pairwise_total"}},
    [TWIN_IDIOM_REPEATED_BARRIER_HELPER] = {"repeated-barrier-helper",
                                            "a second call of a function that has a barrier",
                                            {"two_exchanges"}},
    [TWIN_IDIOM_DIVISION_IN_SELECT] = {"division-in-select",
                                       "a division or remainder that select() may discard",
                                       {"share_or_zero"}},
};

enum {
    MOST_CALL_DEPTH = 32,
    MOST_NESTING = 64, /* of statements; deeper ones are taken to run to their block's end */
    MOST_PARAMS = 32   /* whose address spaces are followed */
};

typedef struct site {
    twin_place place; /* line 0 for none */
    bool is_certain;
} site;

/* What a call of a routine does. */
typedef struct summary {
    site found[TWIN_IDIOM_COUNT];
    site swap; /* a compare-and-swap in local memory, for which a caller may have the loop */
    bool swaps_floats;
    bool waits; /* at a barrier */
} summary;

typedef struct loop {
    twin_words words;
    bool may_retry, branches;
    site barrier;
} loop;

typedef struct walk {
    twin_scan *scan;
    twin_scan_call call;
    unsigned depth;
    summary *out;
    loop loops[MOST_NESTING];
    size_t loop_count;
    site early_return, search;    /* the first so far */
    const twin_routine **helpers; /* with a barrier, called so far */
    size_t helper_count;
} walk;

static site site_at(const walk *w, const twin_word *word)
{
    return (site){{w->call.routine->file->path, word->line, 0}, true};
}

/* The first is kept, unless a later one is more certain. */
static void keep(site *kept, site another)
{
    if (another.place.line && (!kept->place.line || another.is_certain > kept->is_certain)) {
        *kept = another;
    }
}

static bool holds(twin_words words, const char *name, char mark)
{
    for (const twin_word *word = words.begin; word < words.end; word++) {
        if (name ? twin_word_is(words, word, name) : word->mark == mark) {
            return true;
        }
    }
    return false;
}

static twin_word *statement_end(twin_words body, twin_word *word, unsigned depth)
{
    if (word >= body.end || depth == MOST_NESTING) {
        return body.end;
    }
    bool is_if = twin_word_is(body, word, "if");
    if ((is_if || twin_word_is(body, word, "for") || twin_word_is(body, word, "while")) &&
        twin_word_has_mark(body, word + 1, '(')) {
        twin_word *end = statement_end(body, twin_word_skip(body, word + 1), depth + 1);
        return is_if && twin_word_is(body, end, "else") ? statement_end(body, end + 1, depth + 1)
                                                        : end;
    }
    if (twin_word_is(body, word, "do")) {
        return statement_end(body, statement_end(body, word + 1, depth + 1), depth + 1);
    }
    bool is_block = word->mark == '{';
    while (!is_block && word < body.end && word->mark != ';') {
        word = twin_word_skip(body, word);
    }
    return word < body.end ? twin_word_skip(body, word) : body.end;
}

static void leave_loops(walk *w, const twin_word *word)
{
    for (; w->loop_count && w->loops[w->loop_count - 1].words.end <= word; w->loop_count--) {
        const loop *left = &w->loops[w->loop_count - 1];
        if (left->branches) {
            keep(&w->out->found[TWIN_IDIOM_BRANCH_IN_BARRIER_LOOP], left->barrier);
        }
    }
}

/* `do {...} while (0)` only wraps a macro, and a counted `for` retries nothing unless it can end
 * early. */
static void enter_loop(walk *w, twin_word *word)
{
    twin_words body = w->call.routine->body;
    bool is_do = twin_word_is(body, word, "do");
    twin_words words = {word, statement_end(body, word, 0)};
    twin_word *test = is_do ? statement_end(body, word + 1, 0) : word;
    if (test + 1 >= body.end || test[1].mark != '(' || w->loop_count == MOST_NESTING) {
        return;
    }
    twin_words head = twin_word_inside(body, test + 1);
    if (head.end - head.begin == 1 &&
        (twin_word_is(head, head.begin, "0") || twin_word_is(head, head.begin, "false"))) {
        return;
    }
    bool is_for = twin_word_is(body, word, "for");
    if (!is_for && holds(head, NULL, '[')) {
        keep(&w->search, site_at(w, word));
    }
    bool is_counted =
        is_for && holds(head, NULL, '<') && !holds(words, "break", 0) && !holds(words, "return", 0);
    w->loops[w->loop_count++] = (loop){words, !is_counted, .branches = holds(words, "if", 0)};
}

static void meet_barrier(walk *w, const twin_word *word)
{
    w->out->waits = true;
    keep(&w->out->found[TWIN_IDIOM_SEARCH_BEFORE_BARRIER], w->search);
    keep(&w->out->found[TWIN_IDIOM_RETURN_BEFORE_BARRIER], w->early_return);
    for (size_t i = 0; i < w->loop_count; i++) {
        keep(&w->loops[i].barrier, site_at(w, word));
    }
}

static void meet_swap(walk *w, site swap, bool floats, twin_words args)
{
    const twin_routine *routine = w->call.routine;
    const loop *innermost = w->loop_count ? &w->loops[w->loop_count - 1] : NULL;
    if (innermost ? innermost->may_retry : holds(routine->body, "goto", 0)) {
        if (floats || twin_words_use_floats(routine, innermost ? innermost->words : args)) {
            keep(&w->out->found[TWIN_IDIOM_LOCAL_FLOAT_CAS], swap);
        }
    } else if (!innermost) {
        keep(&w->out->swap, swap);
        w->out->swaps_floats |= floats || twin_words_use_floats(routine, args);
    }
}

static bool is_swap(const twin_word *word)
{
    static const char *const names[] = {"atomic_cmpxchg",
                                        "atom_cmpxchg",
                                        "atomic_compare_exchange_strong",
                                        "atomic_compare_exchange_weak",
                                        "atomic_compare_exchange_strong_explicit",
                                        "atomic_compare_exchange_weak_explicit",
                                        NULL};
    return twin_word_means(word, names);
}

static void meet_built_in(walk *w, const twin_word *word, twin_words list, const twin_words *args,
                          size_t count)
{
    static const char *const barriers[] = {"barrier", "work_group_barrier", NULL};
    if (twin_word_means(word, barriers)) {
        meet_barrier(w, word);
    } else if (count >= 3 && is_swap(word)) {
        uint8_t space = twin_expression_space(&w->call, args[0]);
        site swap = {site_at(w, word).place, space == TWIN_MAY_BE_LOCAL};
        if (space & TWIN_MAY_BE_LOCAL) {
            meet_swap(w, swap, false, list);
        }
    } else if (count == 3 && strcmp(word->name->text, "select") == 0) {
        twin_words choices = {args[0].begin, args[1].end};
        if (holds(choices, NULL, '/') || holds(choices, NULL, '%')) {
            keep(&w->out->found[TWIN_IDIOM_DIVISION_IN_SELECT], site_at(w, word));
        }
    }
}

static const summary *summarize(twin_scan *scan, const twin_routine *routine, const uint8_t *given,
                                unsigned depth);

static void meet_helper(walk *w, const twin_word *word, const twin_routine *helper)
{
    for (size_t i = 0; i < w->helper_count; i++) {
        if (w->helpers[i] == helper) {
            keep(&w->out->found[TWIN_IDIOM_REPEATED_BARRIER_HELPER], site_at(w, word));
            return;
        }
    }
    TWIN_PUSH(&w->scan->arena, w->helpers, w->helper_count, helper);
}

static void meet_routine(walk *w, const twin_word *word, const twin_routine *routine,
                         twin_words list, const uint8_t *spaces)
{
    const summary *called = summarize(w->scan, routine, spaces, w->depth + 1);
    if (!called) {
        return;
    }
    for (size_t i = 0; i < TWIN_IDIOM_COUNT; i++) {
        if (i != TWIN_IDIOM_RETURN_BEFORE_BARRIER || routine->is_macro) {
            keep(&w->out->found[i], called->found[i]);
        }
    }
    if (called->swap.place.line) {
        meet_swap(w, called->swap, called->swaps_floats, list);
    }
    if (called->waits) {
        meet_barrier(w, word);
    }
    if (called->waits && !routine->is_macro) {
        meet_helper(w, word, routine);
    }
}

static void meet_name(walk *w, twin_word *word)
{
    twin_words body = w->call.routine->body;
    bool is_call = twin_word_has_mark(body, word + 1, '(');
    twin_words list = is_call ? twin_word_inside(body, word + 1) : (twin_words){word, word};
    size_t count = 0;
    const twin_words *args = twin_words_split(&w->scan->arena, list, &count);
    if (is_call) {
        meet_built_in(w, word, list, args, count);
    }
    const twin_scan_name *name = word->name;
    uint8_t spaces[MOST_PARAMS];
    for (size_t i = 0; name->routine_count && i < MOST_PARAMS; i++) {
        spaces[i] = i < count ? twin_expression_space(&w->call, args[i]) : TWIN_MAY_BE_ANYWHERE;
    }
    const twin_scan_file *file = w->call.routine->file;
    unsigned nearness = twin_name_nearness(name, file);
    for (size_t i = 0; i < name->routine_count; i++) {
        const twin_routine *routine = name->routines[i];
        if ((is_call || !routine->takes_arguments) &&
            twin_routine_nearness(routine, file) == nearness) {
            meet_routine(w, word, routine, list, spaces);
        }
    }
}

static void walk_body(walk *w)
{
    twin_words body = w->call.routine->body;
    for (twin_word *word = body.begin; word < body.end; word++) {
        leave_loops(w, word);
        if (twin_word_is(body, word, "for") || twin_word_is(body, word, "while") ||
            twin_word_is(body, word, "do")) {
            bool ends_do = w->loop_count && twin_word_is(body, word, "while") &&
                           twin_word_is(body, w->loops[w->loop_count - 1].words.begin, "do") &&
                           statement_end(body, word, 0) == w->loops[w->loop_count - 1].words.end;
            if (!ends_do) {
                enter_loop(w, word);
            }
        } else if (twin_word_is(body, word, "return")) {
            keep(&w->early_return, site_at(w, word));
        } else if (word->mark == TWIN_WORD_NAME) {
            meet_name(w, word);
        }
    }
    leave_loops(w, body.end);
}

/* NULL for an overload that takes pointers into another address space. */
static const summary *summarize(twin_scan *scan, const twin_routine *routine, const uint8_t *given,
                                unsigned depth)
{
    uint8_t *key = twin_arena_alloc(&scan->arena, sizeof(uintptr_t) + routine->param_count, 1);
    uint8_t *spaces = key + sizeof(uintptr_t);
    memcpy(key, &(uintptr_t){(uintptr_t)routine}, sizeof(uintptr_t));
    for (size_t i = 0; i < routine->param_count; i++) {
        uint8_t declared = routine->is_macro ? 0 : twin_words_space(routine->params[i]);
        spaces[i] = (given && i < MOST_PARAMS ? given[i] : TWIN_MAY_BE_ANYWHERE) &
                    (declared ? declared : TWIN_MAY_BE_ANYWHERE);
        if (!spaces[i]) {
            return NULL;
        }
    }
    size_t length = sizeof(uintptr_t) + routine->param_count;
    summary *out = twin_map_get(&scan->summaries, key, length);
    if (out || depth > MOST_CALL_DEPTH) {
        return out;
    }
    out = TWIN_NEW(&scan->arena, summary);
    *twin_map_slot(&scan->summaries, &scan->arena, key, length) = out;
    walk_body(&(walk){scan, {routine, spaces}, depth, .out = out});
    return out;
}

void twin_scan_kernel(twin_scan *scan, const twin_routine *kernel,
                      twin_idiom_use uses[TWIN_IDIOM_COUNT])
{
    const summary *whole = summarize(scan, kernel, NULL, 0);
    for (size_t i = 0; i < TWIN_IDIOM_COUNT; i++) {
        uses[i] = (twin_idiom_use){(twin_idiom)i, kernel->name->text,
                                   (twin_place){kernel->file->path, kernel->line, 0},
                                   whole->found[i].place, whole->found[i].is_certain};
    }
}
