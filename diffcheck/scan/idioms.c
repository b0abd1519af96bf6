/* The idioms, and the walk that finds them in a kernel and in all that it calls. With no types to
 * go by, it gives each word the traits that its spelling, its macros and its declaration suggest.
 */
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
    MOST_DEPTH = 32,      /* of calls, and of macros */
    MOST_ALIAS_TOKENS = 8 /* of a macro that passes its words' traits on */
};

/* The traits. */
enum {
    LOCAL = 1,
    GLOBAL = 2,
    ANY_SPACE = LOCAL | GLOBAL,
    FLOATS = 4,
    SWAPS = 8,
    KERNEL = 16,
    VOID = 32,
    DIVIDES = 64
};

/* One that ends in `*` is a prefix. A union or a reinterpretation round a compare-and-swap is there
 * to carry a float's bits. */
static const struct {
    const char *word;
    unsigned traits;
} words[] = {{"local", LOCAL},
             {"__local", LOCAL},
             {"global", GLOBAL},
             {"__global", GLOBAL},
             {"kernel", KERNEL},
             {"__kernel", KERNEL},
             {"void", VOID},
             {"float*", FLOATS},
             {"double*", FLOATS},
             {"half", FLOATS},
             {"as_*", FLOATS},
             {"union", FLOATS},
             {"atomic_float", FLOATS},
             {"atomic_double", FLOATS},
             {"atomic_cmpxchg", SWAPS},
             {"atom_cmpxchg", SWAPS},
             {"atomic_compare_exchange_*", SWAPS}};

static unsigned word_traits(twin_scan_name *name, unsigned depth);

static unsigned words_traits(twin_scan_tokens tokens, unsigned depth)
{
    unsigned traits = 0;
    for (const twin_scan_token *token = tokens.begin; token < tokens.end; token++) {
        traits |= token->name ? word_traits(token->name, depth) : 0;
    }
    return traits;
}

static unsigned word_traits(twin_scan_name *name, unsigned depth)
{
    if (name->has_traits || depth > MOST_DEPTH) {
        return name->traits;
    }
    name->has_traits = true;
    for (size_t i = 0; i < TWIN_COUNT(words); i++) {
        const size_t stem = strcspn(words[i].word, "*");
        name->traits |= strncmp(name->text, words[i].word, stem + !words[i].word[stem]) == 0
                            ? words[i].traits
                            : 0;
    }
    for (size_t i = 0; i < name->routine_count; i++) {
        const twin_scan_routine *macro = name->routines[i];
        if (macro->is_macro && !macro->takes_arguments &&
            macro->body.end - macro->body.begin <= MOST_ALIAS_TOKENS) {
            name->traits |= words_traits(macro->body, depth + 1);
        }
    }
    return name->traits;
}

/* A name such as KERNEL_FQ that nothing defines is taken for a -D value that gives `kernel`. */
static bool is_kernel(const twin_scan_routine *routine)
{
    bool is_qualified = false;
    for (const twin_scan_token *token = routine->head.begin; token < routine->head.end; token++) {
        const unsigned traits = token->name ? word_traits(token->name, 0) : 0;
        is_qualified |= (traits & KERNEL) || (token->name && !token->name->routine_count &&
                                              strstr(token->name->text, "KERNEL"));
        if (is_qualified && (traits & VOID)) {
            return true;
        }
    }
    return false;
}

/* What one call of a routine does. */
typedef struct call_summary {
    twin_idiom_site found[TWIN_IDIOM_COUNT];
    twin_idiom_site swap; /* a compare-and-swap in local memory, whose loop a caller may have */
    bool swaps_floats;
    bool has_loop;
} call_summary;

/* Gives tokens the traits of their words, and of the call's variables as far as those are known. */
static twin_scan_tokens mark(twin_scan_tokens tokens, const call_summary *call)
{
    for (twin_scan_token *token = tokens.begin; token < tokens.end; token++) {
        twin_scan_name *name = token->name;
        const unsigned divides = token->kind == '/' || token->kind == '%' ? DIVIDES : 0;
        token->traits =
            (uint8_t)(name ? word_traits(name, 0) | (name->owner == call ? name->variable : 0)
                           : divides);
    }
    return tokens;
}

static unsigned marked_traits(twin_scan_tokens tokens)
{
    unsigned traits = 0;
    for (const twin_scan_token *token = tokens.begin; token < tokens.end; token++) {
        traits |= token->traits;
    }
    return traits;
}

/* Where a marked expression points, or 0. The first qualifier of a cast decides, or else the first
 * variable outside a subscript. */
static unsigned space_of(twin_scan_tokens expression)
{
    const twin_scan_token *token = expression.begin;
    while (token < expression.end && !(token->traits & ANY_SPACE)) {
        token = token->kind == '[' ? twin_scan_skip(token) : token + 1;
    }
    return token < expression.end ? token->traits & ANY_SPACE : 0;
}

/* If a word starts `x = ...` or `x.f = ...`, its variable takes on the value's traits. */
static void follow_assignment(twin_scan_token *word, const call_summary *call)
{
    twin_scan_token *equals = word + (word[1].kind == '.' && word[2].name ? 3 : 1);
    if (equals->kind == '=') {
        twin_scan_tokens value = {equals + 1, equals + 1};
        while (!strchr(",;)}", value.end->kind)) {
            value.end = twin_scan_skip(value.end);
        }
        unsigned *traits = &word->name->variable;
        *traits |= (words_traits(value, 0) & FLOATS) |
                   (*traits & ANY_SPACE ? 0 : space_of(mark(value, call)));
    }
}

/* A name is declared where it first appears, by the words before it in its statement, unless it is
 * in an initialiser. A parameter's name is its last word outside any brackets. */
static void find_variables(const twin_scan_routine *routine, const uint8_t *spaces,
                           const call_summary *call)
{
    for (size_t i = 0; i < routine->param_count; i++) {
        twin_scan_name *name = NULL;
        for (const twin_scan_token *token = routine->params[i].begin;
             token < routine->params[i].end; token = twin_scan_skip(token)) {
            name = token->name ? token->name : name;
        }
        if (name) {
            name->owner = call;
            name->variable = spaces[i] | (words_traits(routine->params[i], 0) & FLOATS);
        }
    }
    twin_scan_token *start = routine->body.begin;
    unsigned declared = 0;
    bool has_initialiser = false;
    for (twin_scan_token *token = start; token < routine->body.end; token++) {
        if (token->kind == '{' && (twin_scan_is(start, "union") || twin_scan_is(start, "struct"))) {
            declared |= words_traits((twin_scan_tokens){token, token->close}, 0);
            token = token->close - !token->close->kind;
        } else if (strchr(";{}", token->kind)) {
            start = token + 1;
            declared = has_initialiser = false;
        } else if (token->name) {
            if (token->name->owner != call) {
                token->name->owner = call;
                token->name->variable = !has_initialiser || strchr(",*", token[-1].kind)
                                            ? declared & (ANY_SPACE | FLOATS)
                                            : 0;
            }
            declared |=
                word_traits(token->name, 0) & (declared & ANY_SPACE ? FLOATS : ANY_SPACE | FLOATS);
            follow_assignment(token, call);
        }
        has_initialiser |= token->kind == '=';
    }
}

/* The first site is kept, unless a later one is more certain. */
static void keep(twin_idiom_site *kept, twin_idiom_site another)
{
    if (another.place.line && (!kept->place.line || another.is_certain > kept->is_certain)) {
        *kept = another;
    }
}

static void note_swap(call_summary *call, twin_idiom_site swap, bool floats)
{
    if (!call->has_loop) {
        keep(&call->swap, swap);
        call->swaps_floats |= floats;
    } else if (floats) {
        keep(&call->found[TWIN_IDIOM_LOCAL_FLOAT_CAS], swap);
    }
}

static void visit_built_in(twin_scan *scan, const twin_scan_routine *routine, twin_scan_token *word,
                           call_summary *call)
{
    size_t count = 0;
    const twin_scan_tokens *args = twin_scan_split(scan->arena, word + 1, &count);
    const twin_place place = twin_pos_place(&scan->lexicon, word->at);
    /* A compare-and-swap whose result is discarded is never retried. */
    const bool is_discarded = (word == routine->body.begin || strchr(";{})", word[-1].kind)) &&
                              twin_scan_skip(word + 1)->kind == ';';
    if (count >= 3 && (word->traits & SWAPS) && !is_discarded && space_of(args[0]) != GLOBAL) {
        note_swap(call, (twin_idiom_site){place, space_of(args[0]) == LOCAL},
                  marked_traits((twin_scan_tokens){args[0].begin, args[2].end}) & FLOATS);
    } else if (count == 3 && !(word->traits & SWAPS) &&
               (marked_traits((twin_scan_tokens){args[0].begin, args[1].end}) &
                (DIVIDES | FLOATS)) == DIVIDES) {
        keep(&call->found[TWIN_IDIOM_DIVISION_IN_SELECT], (twin_idiom_site){place, true});
    }
}

static const call_summary *summarize(twin_scan *scan, const twin_scan_routine *routine,
                                     twin_scan_token *use, unsigned depth);

static void visit_word(twin_scan *scan, const twin_scan_routine *routine, twin_scan_token *word,
                       unsigned depth, call_summary *call)
{
    const bool is_call = word[1].kind == '(';
    if (is_call && ((word->traits & SWAPS) || twin_scan_is(word, "select"))) {
        visit_built_in(scan, routine, word, call);
    }
    for (twin_scan_routine **callee = twin_scan_resolve(scan, word, routine->file); *callee;
         callee++) {
        const call_summary *called = summarize(scan, *callee, word, depth + 1);
        for (size_t i = 0; called && i < TWIN_IDIOM_COUNT; i++) {
            keep(&call->found[i], called->found[i]);
        }
        if (called && called->swap.place.line) {
            const twin_scan_tokens args = {word + 1, is_call ? word[1].close : word + 1};
            note_swap(call, called->swap, called->swaps_floats || (marked_traits(args) & FLOATS));
        }
    }
}

/* `use` is the name in the call, or NULL for a kernel. Gives NULL for an overload that takes
 * pointers into another address space. */
static const call_summary *summarize(twin_scan *scan, const twin_scan_routine *routine,
                                     twin_scan_token *use, unsigned depth)
{
    size_t count = 0, length = sizeof(uintptr_t) + routine->param_count;
    const twin_scan_tokens *args =
        use && routine->param_count ? twin_scan_split(scan->arena, use + 1, &count) : NULL;
    uint8_t *key = twin_arena_alloc(scan->arena, length, 1), *spaces = key + sizeof(uintptr_t);
    memcpy(key, &(uintptr_t){(uintptr_t)routine}, sizeof(uintptr_t));
    for (size_t i = 0; i < routine->param_count; i++) {
        const unsigned declared = routine->is_macro ? 0 : space_of(mark(routine->params[i], NULL));
        const unsigned given = i < count ? space_of(args[i]) : 0;
        spaces[i] = (uint8_t)((given ? given : ANY_SPACE) & (declared ? declared : ANY_SPACE));
        if (!spaces[i]) {
            return NULL;
        }
    }
    call_summary *call = twin_map_get(&scan->summaries, key, length);
    if (call || depth > MOST_DEPTH) {
        return call;
    }
    *twin_map_slot(&scan->summaries, scan->arena, key, length) = call =
        TWIN_NEW(scan->arena, call_summary);
    find_variables(routine, spaces, call);
    const twin_scan_tokens body = mark(routine->body, call);
    for (const twin_scan_token *token = body.begin; token < body.end; token++) {
        /* `do {...} while (0)` only wraps a macro. */
        call->has_loop |=
            twin_scan_is(token, "for") || twin_scan_is(token, "goto") ||
            (twin_scan_is(token, "while") && token[1].kind && !twin_scan_is(token + 2, "0"));
    }
    for (twin_scan_token *token = body.begin; token < body.end; token++) {
        if (token->name) {
            visit_word(scan, routine, token, depth, call);
        }
    }
    return call;
}

twin_scan_findings twin_scan_finish(twin_scan *scan)
{
    for (size_t i = 0; i < scan->file_count; i++) {
        twin_scan_find_functions(scan, scan->files[i]);
    }
    twin_scan_findings out = {0};
    for (size_t i = 0; i < scan->function_count; i++) {
        const twin_scan_routine *kernel = scan->functions[i];
        const call_summary *call = is_kernel(kernel) ? summarize(scan, kernel, NULL, 0) : NULL;
        out.kernel_count += call != NULL;
        for (twin_idiom idiom = 0; call && idiom < TWIN_IDIOM_COUNT; idiom++) {
            if (call->found[idiom].place.line) {
                const twin_idiom_use use = {idiom, kernel->title->name->text,
                                            twin_pos_place(&scan->lexicon, kernel->title->at),
                                            call->found[idiom]};
                TWIN_PUSH(scan->arena, out.uses, out.use_count, use);
            }
        }
    }
    return out;
}
