/* Scopes. Each name points to its innermost binding, so finding one takes no search. A built-in is
 * parsed in the middle of the user's code, so each binding has a namespace, which hides the names
 * of one from the other. */
#include "emu/front/parser/parser.h"

static void **slot_of(twin_name *name, twin_binding_kind kind)
{
    return kind == TWIN_BINDING_TAG ? &name->tag : &name->binding;
}

void twin_scope_open(twin_parser *p)
{
    p->depth++;
}

void twin_scope_close(twin_parser *p)
{
    for (; p->bindings->depth == p->depth; p->bindings = p->bindings->older) {
        *slot_of(p->bindings->name, p->bindings->kind) = p->bindings->shadowed;
    }
    p->depth--;
}

twin_name_binding *twin_scope_bind(twin_parser *p, twin_name *name, twin_binding_kind kind)
{
    void **slot = slot_of(name, kind);
    twin_name_binding *binding = TWIN_NEW(p->arena, twin_name_binding);
    *binding = (twin_name_binding){.kind = kind,
                                   .name = name,
                                   .namespace_id = p->in.namespace_id,
                                   .depth = p->depth,
                                   .shadowed = *slot,
                                   .older = p->bindings};
    *slot = p->bindings = binding;
    return binding;
}

static twin_name_binding *visible(const twin_parser *p, twin_name_binding *binding)
{
    while (binding && binding->namespace_id != p->in.namespace_id &&
           binding->namespace_id != TWIN_NAMESPACE_ALL &&
           !(binding->namespace_id == TWIN_NAMESPACE_LIBRARY && p->in.library)) {
        binding = binding->shadowed;
    }
    return binding;
}

twin_name_binding *twin_scope_find(const twin_parser *p, const twin_name *name)
{
    return visible(p, name->binding);
}

twin_name_binding *twin_scope_find_tag(const twin_parser *p, const twin_name *name)
{
    return visible(p, name->tag);
}

bool twin_scope_is_innermost(const twin_parser *p, const twin_name_binding *binding)
{
    return binding && binding->depth == p->depth;
}

twin_name_binding *twin_scope_bind_new(twin_parser *p, const twin_token *name,
                                       twin_binding_kind kind)
{
    if (twin_scope_is_innermost(p, twin_scope_find(p, name->name))) {
        twin_parser_error(p, name, "`%s` is already declared in this scope", name->name->text);
    }
    return twin_scope_bind(p, name->name, kind);
}

/* NULL unless the token names a type. */
const twin_type *twin_scope_typedef(const twin_parser *p, const twin_token *token)
{
    const twin_name_binding *binding =
        token->kind == TWIN_TOKEN_NAME ? twin_scope_find(p, token->name) : NULL;
    return binding && binding->kind == TWIN_BINDING_TYPEDEF ? binding->type : NULL;
}

/* Declares a name with linkage (C99 6.2.2), in any scope, and gives the unit's first binding of it.
 * Where that is new, the caller fills it in. */
twin_name_binding *twin_scope_link(twin_parser *p, const twin_token *name, twin_binding_kind kind)
{
    void **slot = twin_map_slot(&p->linked, p->arena, name->name->text, name->name->length);
    twin_name_binding *first = *slot;
    if (!first) {
        return *slot = twin_scope_bind_new(p, name, kind);
    }
    if (first->kind != kind) {
        twin_parser_error(p, name, "`%s` is declared both as a function and as a variable",
                          name->name->text);
    }
    const twin_name_binding *seen = twin_scope_find(p, name->name);
    if (!twin_scope_is_innermost(p, seen) || seen->kind != kind || seen->var != first->var) {
        twin_scope_bind_new(p, name, kind)->var = first->var;
    }
    return first;
}
