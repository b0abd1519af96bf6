/* The idioms, and the walk that finds them in a kernel and in all that it calls. */
#include "diffcheck/scan/tree.h"

#include <string.h>

const twin_idiom_info twin_idioms[TWIN_IDIOM_COUNT] = {
    [TWIN_IDIOM_LOCAL_FLOAT_CAS] = {"local-float-cas",
                                    "a compare-and-swap loop on floats in local memory",
                                    {"local_float_sum", "moments_atomic"}},
    [TWIN_IDIOM_DIVISION_IN_SELECT] = {"division-in-select",
                                       "an integer division that select() may discard",
                                       {"share_or_zero"}},
};

enum {
    MOST_CALL_DEPTH = 32,
    MOST_PARAMS = 32 /* whose address spaces are followed */
};

/* What a call of a routine does. */
typedef struct routine_summary {
    twin_idiom_site found[TWIN_IDIOM_COUNT];
    twin_idiom_site swap; /* a compare-and-swap in local memory, whose loop a caller may have */
    bool swaps_floats;
} routine_summary;

typedef struct routine_walk {
    twin_scan *scan;
    twin_scan_call call;
    unsigned depth;
    routine_summary *out;
} routine_walk;

/* The first site is kept, unless a later one is more certain. */
static void keep(twin_idiom_site *kept, twin_idiom_site another)
{
    if (another.place.line && (!kept->place.line || another.is_certain > kept->is_certain)) {
        *kept = another;
    }
}

/* `do {...} while (0)` only wraps a macro. */
static bool has_loop(twin_raw_tokens body)
{
    for (const twin_raw_token *token = body.begin; token < body.end; token++) {
        if (twin_raw_token_is(body, token, "for") || twin_raw_token_is(body, token, "goto") ||
            (twin_raw_token_is(body, token, "while") && !twin_raw_token_is(body, token + 2, "0"))) {
            return true;
        }
    }
    return false;
}

/* A compare-and-swap whose result is discarded is never retried. */
static bool is_whole_statement(twin_raw_tokens body, twin_raw_token *call)
{
    return (call == body.begin || strchr(";{})", call[-1].kind)) &&
           twin_raw_token_has_kind(body, twin_raw_token_skip(body, call + 1), ';');
}

static void visit_swap(routine_walk *w, twin_idiom_site swap, bool floats, twin_raw_tokens args)
{
    floats = floats || twin_raw_tokens_use_floats(w->call.routine, args);
    if (!has_loop(w->call.routine->body)) {
        keep(&w->out->swap, swap);
        w->out->swaps_floats |= floats;
    } else if (floats) {
        keep(&w->out->found[TWIN_IDIOM_LOCAL_FLOAT_CAS], swap);
    }
}

static bool divides(twin_raw_tokens tokens)
{
    for (const twin_raw_token *token = tokens.begin; token < tokens.end; token++) {
        if (token->kind == '/' || token->kind == '%') {
            return true;
        }
    }
    return false;
}

static void visit_built_in(routine_walk *w, twin_raw_token *token, const twin_raw_tokens *args,
                           size_t count)
{
    static const char *const swaps[] = {"atomic_cmpxchg",
                                        "atom_cmpxchg",
                                        "atomic_compare_exchange_strong",
                                        "atomic_compare_exchange_weak",
                                        "atomic_compare_exchange_strong_explicit",
                                        "atomic_compare_exchange_weak_explicit",
                                        NULL};
    const twin_routine *routine = w->call.routine;
    const twin_place place = {routine->file->path, token->line, 0};
    if (count >= 3 && twin_raw_token_means(token, swaps) &&
        !is_whole_statement(routine->body, token)) {
        uint8_t space = twin_expression_space(&w->call, args[0]);
        if (space & TWIN_MAY_BE_LOCAL) {
            visit_swap(w, (twin_idiom_site){place, space == TWIN_MAY_BE_LOCAL}, false,
                       (twin_raw_tokens){args[0].begin, args[2].end});
        }
    } else if (count == 3 && strcmp(token->name->text, "select") == 0) {
        twin_raw_tokens choices = {args[0].begin, args[1].end};
        if (divides(choices) && !twin_raw_tokens_use_floats(routine, choices)) {
            keep(&w->out->found[TWIN_IDIOM_DIVISION_IN_SELECT], (twin_idiom_site){place, true});
        }
    }
}

static const routine_summary *summarize(twin_scan *scan, const twin_routine *routine,
                                        const uint8_t *given, unsigned depth);

static void visit_routine(routine_walk *w, const twin_routine *routine, twin_raw_tokens list,
                          const uint8_t *spaces)
{
    const routine_summary *called = summarize(w->scan, routine, spaces, w->depth + 1);
    for (size_t i = 0; called && i < TWIN_IDIOM_COUNT; i++) {
        keep(&w->out->found[i], called->found[i]);
    }
    if (called && called->swap.place.line) {
        visit_swap(w, called->swap, called->swaps_floats, list);
    }
}

static void visit_name(routine_walk *w, twin_raw_token *token)
{
    twin_raw_tokens body = w->call.routine->body;
    bool is_call = twin_raw_token_has_kind(body, token + 1, '(');
    twin_raw_tokens list =
        is_call ? twin_raw_token_inside(body, token + 1) : (twin_raw_tokens){token, token};
    size_t count = 0;
    const twin_raw_tokens *args = twin_raw_tokens_split(w->scan->arena, list, &count);
    visit_built_in(w, token, args, count);
    const twin_scan_name *name = token->name;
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
            visit_routine(w, routine, list, spaces);
        }
    }
}

/* NULL for an overload that takes pointers into another address space. */
static const routine_summary *summarize(twin_scan *scan, const twin_routine *routine,
                                        const uint8_t *given, unsigned depth)
{
    size_t length = sizeof(uintptr_t) + routine->param_count;
    uint8_t *key = twin_arena_alloc(scan->arena, length, 1);
    uint8_t *spaces = key + sizeof(uintptr_t);
    memcpy(key, &(uintptr_t){(uintptr_t)routine}, sizeof(uintptr_t));
    for (size_t i = 0; i < routine->param_count; i++) {
        uint8_t declared = routine->is_macro ? 0 : twin_raw_tokens_space(routine->params[i]);
        spaces[i] = (given && i < MOST_PARAMS ? given[i] : TWIN_MAY_BE_ANYWHERE) &
                    (declared ? declared : TWIN_MAY_BE_ANYWHERE);
        if (!spaces[i]) {
            return NULL;
        }
    }
    routine_summary *out = twin_map_get(&scan->summaries, key, length);
    if (out || depth > MOST_CALL_DEPTH) {
        return out;
    }
    out = TWIN_NEW(scan->arena, routine_summary);
    *twin_map_slot(&scan->summaries, scan->arena, key, length) = out;
    routine_walk w = {scan, {routine, spaces}, depth, out};
    for (twin_raw_token *token = routine->body.begin; token < routine->body.end; token++) {
        if (token->kind == TWIN_RAW_NAME) {
            visit_name(&w, token);
        }
    }
    return out;
}

twin_scan_findings twin_scan_finish(twin_scan *scan)
{
    for (size_t i = 0; i < scan->file_count; i++) {
        twin_scan_find_functions(scan, scan->files[i]);
    }
    twin_scan_findings out = {0};
    for (size_t i = 0; i < scan->function_count; i++) {
        const twin_routine *kernel = scan->functions[i];
        if (!twin_routine_is_kernel(kernel)) {
            continue;
        }
        out.kernel_count++;
        const routine_summary *summary = summarize(scan, kernel, NULL, 0);
        for (twin_idiom idiom = 0; idiom < TWIN_IDIOM_COUNT; idiom++) {
            const twin_idiom_use use = {idiom, kernel->name->text,
                                        (twin_place){kernel->file->path, kernel->line, 0},
                                        summary->found[idiom]};
            if (use.site.place.line) {
                TWIN_PUSH(scan->arena, out.uses, out.use_count, use);
            }
        }
    }
    return out;
}
