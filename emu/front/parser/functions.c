/* Functions: their declarations, overloads and bodies. */
#include "emu/front/parser/parser.h"

#include <string.h>

void twin_function_add(twin_parser *p, twin_function *function)
{
    function->id = (uint32_t)p->unit->function_count;
    TWIN_PUSH(p->arena, p->unit->functions, p->unit->function_count, function);
}

bool twin_function_takes(const twin_function *function, const twin_type *const *params,
                         size_t count)
{
    if (function->type->count != count) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const twin_type *own = function->type->params[i];
        if (!twin_type_same(own, params[i]) ||
            (function->overloadable && own->record != params[i]->record)) {
            return false;
        }
    }
    return true;
}

/* As in Clang, one function of a name may go without `overloadable`. */
static twin_function *find_earlier(twin_parser *p, const twin_function_set *set,
                                   const twin_declarator *declarator)
{
    const twin_type *type = declarator->type;
    twin_function *earlier = NULL;
    for (size_t i = 0; i < set->count; i++) {
        twin_function *other = set->items[i];
        if (twin_function_takes(other, type->params, type->count)) {
            earlier = other;
            break;
        }
        if (!other->overloadable && !declarator->attributes.overloadable) {
            earlier = other;
        }
    }
    if (earlier && !twin_type_same(earlier->type, type)) {
        twin_parser_error(p, declarator->at, "`%s` was declared on line %u with other types",
                          earlier->name, twin_parser_place(p, earlier->at).line);
    }
    return earlier;
}

static twin_function *add_overload(twin_parser *p, twin_function_set *set,
                                   const twin_declarator *declarator)
{
    if (set->count == TWIN_MAX_OVERLOADS) {
        twin_parser_error(p, declarator->at, "this is over the limit of %d overloads of one name",
                          TWIN_MAX_OVERLOADS);
    }
    twin_function *function = TWIN_NEW(p->arena, twin_function);
    *function = (twin_function){.name = declarator->name->name->text,
                                .type = declarator->type,
                                .at = declarator->at,
                                .overloadable = declarator->attributes.overloadable,
                                .external = true};
    TWIN_PUSH(p->arena, set->items, set->count, function);
    twin_function_add(p, function);
    return function;
}

twin_function *twin_declare_function(twin_parser *p, const twin_specifiers *specifiers,
                                     const twin_declarator *declarator)
{
    const twin_token *name = declarator->name;
    if (declarator->type->variadic && strcmp(name->name->text, "printf") != 0) {
        twin_parser_error(p, name, "OpenCL C has no variadic functions but printf");
    }
    twin_name_binding *binding = twin_scope_link(p, name, TWIN_BINDING_FUNCTIONS);
    if (!binding->functions) {
        binding->functions = TWIN_NEW(p->arena, twin_function_set);
    }
    twin_function *function = find_earlier(p, binding->functions, declarator);
    if (!function) {
        function = add_overload(p, binding->functions, declarator);
    } else if (specifiers->storage == TWIN_KW_STATIC && function->external) {
        twin_parser_error(p, name, "`%s` was declared before without `static`", function->name);
    }
    function->external &= specifiers->storage != TWIN_KW_STATIC;
    function->is_inline |= specifiers->is_inline;
    function->has_external_definition |= !specifiers->is_inline || specifiers->storage ||
                                         specifiers->is_kernel ||
                                         declarator->attributes.always_inline;
    if (declarator->attributes.renamed) {
        function->text = "a function with an assembler name";
    }
    if (specifiers->is_kernel && !function->is_kernel &&
        (function->body || (p->in.body && p->in.body->function == function))) {
        twin_parser_error(p, name, "`%s` was defined before without `kernel`", function->name);
    }
    function->is_kernel |= specifiers->is_kernel;
    if (function->is_kernel) {
        twin_kernel_declare(p, function, declarator);
    } else if (declarator->attributes.kernel_text) {
        twin_parser_error(p, name, "only a kernel can have `%s`",
                          declarator->attributes.kernel_text);
    }
    return function;
}

/* The parameters and the outermost block share a scope (C99 6.2.1). */
void twin_parse_function_body(twin_parser *p, twin_function *function)
{
    twin_scope_open(p);
    twin_body body = {.function = function, .outermost_depth = p->depth};
    p->in.body = &body;
    for (size_t i = 0; i < function->type->count; i++) {
        twin_var *param = function->params[i];
        twin_require_complete(p, param->type, param->at);
        if (param->name[0]) {
            twin_scope_bind(p, param->at->name, TWIN_BINDING_VAR)->var = param;
        }
    }
    if (function->type->base->kind != TWIN_TYPE_VOID) {
        twin_require_complete(p, function->type->base, function->at);
    }
    function->body = twin_parse_block(p, false);
    twin_jumps_check(p);
    if (function->is_kernel) {
        twin_kernel_define(p, function);
    }
    p->in.body = NULL;
    twin_scope_close(p);
}

void twin_define_function(twin_parser *p, twin_function *function,
                          const twin_declarator *declarator)
{
    if (p->in.body) {
        twin_parser_error(p, declarator->at, "a function cannot be defined inside another");
    }
    if (function->body) {
        twin_parser_error(p, declarator->at, "`%s` is already defined on line %u", function->name,
                          twin_parser_place(p, function->at).line);
    }
    if (declarator->type->variadic || (declarator->type->count > 0 && !declarator->params)) {
        twin_parser_error(p, declarator->at, "a definition must list all its parameters");
    }
    function->at = declarator->at;
    function->type = declarator->type;
    function->params = declarator->params;
    function->text = NULL;
    twin_parse_function_body(p, function);
}
