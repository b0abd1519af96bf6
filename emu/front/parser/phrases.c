/* Notes which tokens each rule took, where an outline is wanted. */
#include "emu/front/parser/parser.h"

#include <string.h>

twin_phrase *twin_phrase_add(twin_parser *p, twin_syntax_kind kind, const twin_token *first)
{
    twin_outline *outline = p->diag->outline;
    if (!outline || p->in.namespace_id != TWIN_NAMESPACE_USER || p->in.library ||
        p->in.cursor == first) {
        return NULL;
    }
    TWIN_PUSH(p->arena, outline->phrases, outline->phrase_count,
              ((twin_phrase){kind, first, p->in.previous, .at = first}));
    return &outline->phrases[outline->phrase_count - 1];
}

void twin_phrase_declare(twin_parser *p, const twin_token *first, const twin_declarator *declarator,
                         const twin_type *type, const void *owner)
{
    twin_phrase *phrase = twin_phrase_add(p, TWIN_SYNTAX_DECLARATOR, first);
    if (phrase) {
        phrase->at = declarator->name ? declarator->name : first;
        phrase->type = type;
        phrase->symbol.owner = owner;
    }
}

/* A built-in has side effects only through a pointer, an image or an event, or on its whole group.
 */
static bool may_have_effects(const twin_expr *call)
{
    const twin_function *function = call->function;
    bool acts = !function->builtin || call->type->kind == TWIN_TYPE_VOID ||
                strstr(function->name, "work_group_") || strstr(function->name, "sub_group_");
    const bool only_reads = strstr(function->name, "vload") ||
                            strstr(function->name, "read_image") ||
                            strstr(function->name, "get_image");
    for (size_t i = 0; i < call->arg_count && !only_reads; i++) {
        acts |= !twin_type_is_arithmetic(call->args[i]->type);
    }
    return acts;
}

twin_expr *twin_phrase_of(twin_parser *p, twin_syntax_kind kind, const twin_token *first,
                          const twin_token *at, twin_expr *expr)
{
    twin_phrase *phrase = twin_phrase_add(p, kind, first);
    if (!phrase) {
        return expr;
    }
    const twin_expr *inner = expr->kind == TWIN_EXPR_CONVERT ? expr->a : expr;
    phrase->at = at;
    phrase->type = expr->type;
    phrase->is_lvalue = expr->is_lvalue;
    phrase->has_effects = kind == TWIN_SYNTAX_ASSIGN || at->kind == TWIN_TOKEN_INC ||
                          at->kind == TWIN_TOKEN_DEC || expr->kind == TWIN_EXPR_BLOCK ||
                          expr->kind == TWIN_EXPR_UNSUPPORTED;
    if (kind == TWIN_SYNTAX_CALL && inner->kind == TWIN_EXPR_CALL) {
        phrase->symbol.owner = inner->at == at ? inner->function : NULL;
        phrase->has_effects = may_have_effects(inner);
    } else if (kind == TWIN_SYNTAX_MEMBER && expr->kind == TWIN_EXPR_MEMBER) {
        phrase->symbol = (twin_symbol){expr->a->type->record, expr->member->name};
    } else if (kind == TWIN_SYNTAX_NAME) {
        const twin_name_binding *binding = twin_scope_find(p, at->name);
        phrase->symbol.owner =
            binding->kind == TWIN_BINDING_VAR ? (const void *)binding->var : binding;
    }
    return expr;
}
