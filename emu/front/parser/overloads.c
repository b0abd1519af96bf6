/* Choosing among overloads as Clang does for C: by the rules of C++, with two more ranks. */
#include "emu/front/parser/parser.h"

/* The lower, the better an argument fits. Each qualifier that a pointer gains adds 1. */
enum {
    FIT_EXACT = 0,
    FIT_PROMOTION = 10,
    FIT_CONVERSION = 20,
    FIT_TO_BOOL = 29, /* of a pointer */
    FIT_SPLAT = 30,
    FIT_ONLY_IN_C = 40,
    FIT_WITH_WARNING = 50,
    FIT_NONE = 100
};

typedef struct candidates {
    twin_parser *p;
    const twin_expr *call;
    twin_function_set viable;
} candidates;

static int pointer_fit(const twin_type *from, const twin_type *to)
{
    if (!twin_space_holds(to->space, from->space)) {
        return FIT_NONE;
    }
    const int gained =
        __builtin_popcount(to->qualifiers & ~from->qualifiers) + (to->space != from->space);
    if (from->qualifiers & ~to->qualifiers) {
        return FIT_WITH_WARNING;
    }
    if (twin_type_same(from, to)) {
        return FIT_EXACT + gained;
    }
    if (to->kind == TWIN_TYPE_VOID) {
        return FIT_CONVERSION + gained;
    }
    return from->kind == TWIN_TYPE_VOID ? FIT_ONLY_IN_C : FIT_WITH_WARNING;
}

static int scalar_fit(const twin_type *from, const twin_type *to)
{
    if (from->scalar == to->scalar && from->record == to->record) {
        return FIT_EXACT;
    }
    const twin_scalar widened =
        from->scalar == TWIN_SCALAR_FLOAT ? TWIN_SCALAR_DOUBLE : from->scalar;
    const twin_scalar promoted = from->scalar < TWIN_SCALAR_INT ? TWIN_SCALAR_INT : widened;
    return to->scalar == promoted && !to->record ? FIT_PROMOTION : FIT_CONVERSION;
}

static int fit(twin_parser *p, const twin_expr *arg, const twin_type *to)
{
    const twin_type *from = arg->type;
    if (from->kind == TWIN_TYPE_SCALAR && twin_type_is_arithmetic(to)) {
        return to->kind == TWIN_TYPE_SCALAR ? scalar_fit(from, to) : FIT_SPLAT;
    }
    if (to->kind == TWIN_TYPE_POINTER) {
        const int as_pointer =
            from->kind == TWIN_TYPE_POINTER ? pointer_fit(from->base, to->base) : FIT_NONE;
        return as_pointer > FIT_TO_BOOL && twin_convert_is_null(p, arg) ? FIT_CONVERSION
                                                                        : as_pointer;
    }
    if (from->kind == TWIN_TYPE_POINTER && to->kind == TWIN_TYPE_SCALAR &&
        to->scalar == TWIN_SCALAR_BOOL) {
        return FIT_TO_BOOL;
    }
    if (twin_type_same(from, to)) {
        return FIT_EXACT;
    }
    return twin_convert_is_handle(p, arg, to) ? FIT_ONLY_IN_C : FIT_NONE;
}

static bool is_viable(const candidates *c, const twin_function *function)
{
    if (function->type->count != c->call->arg_count) {
        return false;
    }
    for (size_t i = 0; i < c->call->arg_count; i++) {
        if (fit(c->p, c->call->args[i], function->type->params[i]) == FIT_NONE) {
            return false;
        }
    }
    return !function->builtin || twin_library_offers(c->p, function);
}

static void add_viable(candidates *c, const twin_function_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        if (is_viable(c, set->items[i])) {
            TWIN_PUSH(c->p->arena, c->viable.items, c->viable.count, set->items[i]);
        }
    }
}

/* 1 where `a` spares some argument a warning and costs none, -1 where it costs one; else 0. */
static int compare_warnings(const candidates *c, const twin_function *a, const twin_function *b)
{
    int outcome = 0;
    for (size_t i = 0; i < c->call->arg_count && outcome >= 0; i++) {
        const twin_expr *arg = c->call->args[i];
        const int spared = (fit(c->p, arg, b->type->params[i]) == FIT_WITH_WARNING) -
                           (fit(c->p, arg, a->type->params[i]) == FIT_WITH_WARNING);
        outcome = spared ? spared : outcome;
    }
    return outcome;
}

/* No argument fits worse and one fits better; where all fit alike, the user's beats a built-in. */
static bool beats(const candidates *c, const twin_function *a, const twin_function *b)
{
    const int by_warnings = compare_warnings(c, a, b);
    if (by_warnings != 0) {
        return by_warnings > 0;
    }
    bool better = false;
    for (size_t i = 0; i < c->call->arg_count; i++) {
        const twin_expr *arg = c->call->args[i];
        const int gain = fit(c->p, arg, b->type->params[i]) - fit(c->p, arg, a->type->params[i]);
        if (gain < 0) {
            return false;
        }
        better |= gain > 0;
    }
    return better || (!a->builtin && b->builtin);
}

/* A call's arguments, or else a function's parameters. */
static const char *list_types(twin_parser *p, const twin_expr *call, const twin_function *function)
{
    const size_t most = 16, count = function ? function->type->count : call->arg_count;
    const char *text = "";
    for (size_t i = 0; i < count && i < most; i++) {
        const twin_type *type = function ? function->type->params[i] : call->args[i]->type;
        text =
            twin_arena_format(p->arena, "%s%s%s", text, i ? ", " : "", twin_parser_spell(p, type));
    }
    return twin_arena_format(p->arena, "%s(%s%s)", call->at->name->text, text,
                             count > most ? ", ..." : "");
}

/* One that takes the call whatever its arguments: converting them will say what is wrong. */
static twin_function *find_fallback(const twin_function_set *own, const twin_function_set *builtins)
{
    if (own->count == 1 && !own->items[0]->overloadable) {
        return own->items[0];
    }
    for (size_t i = 0; i < builtins->count; i++) {
        if (builtins->items[i]->form == TWIN_FUNCTION_BODY && builtins->items[i]->text) {
            return builtins->items[i];
        }
    }
    return NULL;
}

twin_function *twin_overload_choose(twin_parser *p, const twin_function_set *own,
                                    const twin_expr *call)
{
    const twin_function_set none = {0};
    const twin_name *name = call->at->name;
    const twin_function_set *builtins =
        twin_library_has(p, name) ? twin_library_overloads(p, name) : &none;
    own = own ? own : &none;
    candidates c = {.p = p, .call = call};
    add_viable(&c, own);
    add_viable(&c, builtins);

    twin_function *best = NULL, *rival = NULL, **viable = c.viable.items;
    for (size_t i = 0; i < c.viable.count; i++) {
        best = !best || beats(&c, viable[i], best) ? viable[i] : best;
    }
    for (size_t i = 0; i < c.viable.count && !rival; i++) {
        rival = viable[i] != best && !beats(&c, best, viable[i]) ? viable[i] : NULL;
    }
    if (best && !rival) {
        return best;
    }
    twin_function *fallback = find_fallback(own, builtins);
    if (fallback) {
        return fallback;
    }
    if (rival) {
        twin_parser_error(p, call->at, "the call `%s` is ambiguous: it could be `%s` or `%s`",
                          list_types(p, call, NULL), list_types(p, call, best),
                          list_types(p, call, rival));
    }
    twin_parser_error(p, call->at, "no overload matches the call `%s`", list_types(p, call, NULL));
}
