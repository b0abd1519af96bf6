/* Finds the unit that defines an external function or variable. */
#include "emu/lower/state.h"

#include <string.h>

/* One definition of a name: `function` or `var`. */
typedef struct symbol {
    twin_lower_unit *unit;
    const twin_function *function;
    const twin_var *var;
    struct symbol *next;
} symbol;

static const symbol *definitions(const twin_lower *program, const char *name)
{
    return twin_map_get(&program->symbols, name, strlen(name));
}

static twin_place place_of(const symbol *s)
{
    const twin_token *at = s->function ? s->function->at : s->var->at;
    return twin_pos_place(s->unit->parsed->diag.lexicon, at->at);
}

/* Whether two functions of one name are the same function to a linker. */
static bool is_same_overload(const twin_function *a, const twin_function *b)
{
    return a->overloadable == b->overloadable &&
           (!a->overloadable || twin_type_links(a->type, b->type));
}

static bool clashes(const symbol *a, const symbol *b)
{
    if (!a->function || !b->function) {
        return true;
    }
    bool both_kernels = a->function->is_kernel && b->function->is_kernel;
    return both_kernels || (!a->function->is_inline && !b->function->is_inline &&
                            is_same_overload(a->function, b->function));
}

static void define(twin_lower *program, symbol fresh, const char *name, const twin_token *at)
{
    void **first = twin_map_slot(&program->symbols, program->arena, name, strlen(name));
    for (const symbol *s = *first; s; s = s->next) {
        if (s->unit != fresh.unit && clashes(s, &fresh)) {
            twin_place other = place_of(s);
            twin_diag_token_error(&fresh.unit->parsed->diag, at,
                                  "`%s` is already defined by another unit, at %s:%u", name,
                                  other.file, other.line);
        }
    }
    fresh.next = *first;
    *first = twin_arena_copy(program->arena, &fresh, sizeof fresh);
}

void twin_link_index(twin_lower *program)
{
    for (size_t u = 0; u < program->unit_count; u++) {
        twin_lower_unit *unit = &program->units[u];
        const twin_unit *tree = unit->parsed->tree;
        for (size_t i = 0; i < tree->function_count; i++) {
            const twin_function *function = tree->functions[i];
            if (!function->builtin && function->body && function->external) {
                define(program, (symbol){.unit = unit, .function = function}, function->name,
                       function->at);
            }
        }
        for (size_t i = 0; i < tree->static_count; i++) {
            const twin_var *var = tree->statics[i];
            if (var->external && var->defined) {
                define(program, (symbol){.unit = unit, .var = var}, var->name, var->at);
            }
        }
    }
}

_Noreturn static void refuse_type(twin_lower *program, twin_lower_unit *unit, const twin_token *at,
                                  const char *name, const symbol *found)
{
    twin_place other = place_of(found);
    const twin_type *type = found->function ? found->function->type : found->var->type;
    twin_diag_token_error(&unit->parsed->diag, at,
                          "`%s` is declared with another type than `%s`, which it has at %s:%u",
                          name, twin_type_name(program->arena, type), other.file, other.line);
}

const twin_function *twin_link_function(twin_lower *program, twin_lower_unit **unit,
                                        const twin_function *function, const twin_token *use)
{
    if (function->body) {
        return function;
    }
    const symbol *s = function->external ? definitions(program, function->name) : NULL;
    while (s && !(s->function && is_same_overload(s->function, function))) {
        s = s->next;
    }
    if (!s) {
        twin_diag_token_error(&(*unit)->parsed->diag, use,
                              "the function `%s` is declared but never defined", function->name);
    }
    if (!twin_type_links(s->function->type, function->type)) {
        refuse_type(program, *unit, function->at, function->name, s);
    }
    *unit = s->unit;
    return s->function;
}

const twin_var *twin_link_variable(twin_lower *program, twin_lower_unit **unit, const twin_var *var)
{
    if (!var->external || var->defined) {
        return var;
    }
    const symbol *s = definitions(program, var->name);
    if (!s || !s->var) {
        twin_diag_token_error(&(*unit)->parsed->diag, var->at,
                              "the variable `%s` is declared but never defined", var->name);
    }
    if (!twin_type_links(s->var->type, var->type) || s->var->type->space != var->type->space) {
        refuse_type(program, *unit, var->at, var->name, s);
    }
    *unit = s->unit;
    return s->var;
}
