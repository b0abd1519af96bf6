/* Calls of functions, and of printf. */
#include "emu/front/parser/parser.h"

#include <string.h>

/* A variable or a type of the user's hides a built-in of its name. */
bool twin_parser_names_function(const twin_parser *p, const twin_token *name)
{
    const twin_name_binding *binding = twin_scope_find(p, name->name);
    return binding ? binding->kind == TWIN_BINDING_FUNCTIONS : twin_library_has(p, name->name);
}

/* arguments: '(' (assignment (',' assignment)*)? ')' */
twin_expr *twin_parse_arguments(twin_parser *p, const twin_token *at)
{
    twin_expr *call = twin_expr_make(p, TWIN_EXPR_CALL, NULL, at);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    for (bool more = !twin_parser_at(p, TWIN_TOKEN_RPAREN); more;) {
        TWIN_PUSH(p->arena, call->args, call->arg_count,
                  twin_convert_value(p, twin_parse_assignment(p)));
        more = twin_parser_accept(p, TWIN_TOKEN_COMMA);
    }
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return call;
}

static void convert_arguments(twin_parser *p, twin_expr *call)
{
    const twin_type *type = call->function->type;
    if (call->arg_count < type->count || (call->arg_count > type->count && !type->variadic)) {
        twin_parser_error(p, call->at, "`%s` takes %u argument%s, not %zu", call->function->name,
                          (unsigned)type->count, type->count == 1 ? "" : "s", call->arg_count);
    }
    for (size_t i = 0; i < call->arg_count; i++) {
        twin_expr *arg = call->args[i];
        if (i >= type->count && !twin_type_is_arithmetic(arg->type) &&
            arg->type->kind != TWIN_TYPE_POINTER) {
            twin_parser_error(p, arg->at, "`%s` cannot be printed",
                              twin_parser_spell(p, arg->type));
        }
        call->args[i] = i < type->count ? twin_convert_assign(p, arg, type->params[i])
                                        : twin_convert_promote(p, arg);
    }
}

/* to_global() and its kin give a pointer to what their argument points to, which the library's own
 * language cannot say. */
static const twin_type *result_type(twin_parser *p, const twin_expr *call)
{
    const twin_function *function = call->function;
    const twin_type *result = function->type->base;
    if (!function->builtin || strncmp(function->name, "to_", 3) != 0 ||
        result->kind != TWIN_TYPE_POINTER || call->args[0]->type->kind != TWIN_TYPE_POINTER) {
        return result;
    }
    return twin_type_pointer(
        p->types, twin_type_in_space(p->types, call->args[0]->type->base, result->base->space));
}

/* call: name arguments, from after the name */
twin_expr *twin_parse_call(twin_parser *p, const twin_token *name)
{
    if (!twin_parser_at(p, TWIN_TOKEN_LPAREN)) {
        twin_parser_error(
            p, name, "the function `%s` can only be called: OpenCL C has no pointers to functions",
            name->name->text);
    }
    const twin_name_binding *binding = twin_scope_find(p, name->name);
    const twin_function_set *own = binding ? binding->functions : NULL;
    twin_expr *call = twin_parse_arguments(p, name);
    const bool prints =
        own ? own->items[0]->type->variadic : strcmp(name->name->text, "printf") == 0;
    twin_function *function = call->function = prints
                                                   ? twin_library_overloads(p, name->name)->items[0]
                                                   : twin_overload_choose(p, own, call);
    call->type = function->type->base;
    if (function->form == TWIN_FUNCTION_BODY && function->text) {
        return twin_expr_unsupported(p, call->type, name, function->text);
    }
    if (call->type->kind != TWIN_TYPE_VOID) {
        twin_require_complete(p, call->type, name);
    }
    if (function->builtin) {
        twin_library_use(p, function);
    }
    const twin_type *result = result_type(p, call);
    convert_arguments(p, call);
    return twin_convert(p, twin_expr_finish(p, call), result);
}
