/* Variables and compound literals: where each may live, and with what initial value. */
#include "emu/front/parser/parser.h"

twin_var *twin_var_create(twin_parser *p, const twin_token *name, const twin_token *at,
                          const twin_type *type)
{
    twin_var *var = TWIN_NEW(p->arena, twin_var);
    *var = (twin_var){.name = name ? name->name->text : "",
                      .type = type,
                      .at = at,
                      .id = p->unit->var_count++,
                      .align = twin_type_align(type),
                      .defined = true};
    if (type->space == TWIN_SPACE_LOCAL) {
        var->storage = TWIN_STORAGE_LOCAL;
    } else if (type->space != TWIN_SPACE_PRIVATE) {
        var->storage = TWIN_STORAGE_STATIC;
        TWIN_PUSH(p->arena, p->unit->statics, p->unit->static_count, var);
    }
    return var;
}

/* OpenCL C 1.2, 6.5.3 and 3.0, 6.7: what lasts as long as the program. */
static twin_space lasting_space(twin_parser *p, const twin_type *type, const twin_token *at)
{
    const bool has_globals = p->has_global_variables || p->in.library;
    if (type->kind == TWIN_TYPE_SAMPLER && !type->has_space && (type->qualifiers & TWIN_CONST)) {
        return TWIN_SPACE_CONSTANT;
    }
    const twin_space space = type->has_space ? type->space : TWIN_SPACE_GLOBAL;
    if (space != TWIN_SPACE_CONSTANT && type->kind == TWIN_TYPE_SAMPLER) {
        twin_parser_error(p, at, "a sampler at program scope must be `const` or `constant`");
    }
    if (space != TWIN_SPACE_CONSTANT && (space != TWIN_SPACE_GLOBAL || !has_globals)) {
        twin_parser_error(p, at, "a %s variable must be in the %sconstant address space",
                          p->in.body ? "static or extern" : "program-scope",
                          has_globals ? "global or the " : "");
    }
    return space;
}

/* OpenCL C 1.2, 6.5.2 and 6.5.3: the other variables of a function. */
static twin_space block_space(twin_parser *p, const twin_type *type, const twin_token *at)
{
    const twin_space space = type->has_space ? type->space : TWIN_SPACE_PRIVATE;
    if (space == TWIN_SPACE_PRIVATE || p->in.library) {
        return space;
    }
    if (space == TWIN_SPACE_GLOBAL || space == TWIN_SPACE_GENERIC) {
        twin_parser_error(p, at, "a function's variable cannot be in the %s address space",
                          twin_space_name(space));
    }
    if (!p->in.body->function->is_kernel) {
        twin_parser_error(p, at, "a `%s` variable can be declared in a kernel, but not in `%s`",
                          twin_space_name(space), p->in.body->function->name);
    }
    if (p->depth != p->in.body->outermost_depth) {
        twin_parser_error(p, at, "a `%s` variable must be declared in the kernel's outermost block",
                          twin_space_name(space));
    }
    return space;
}

static void check_type(twin_parser *p, const twin_type *type, const twin_token *at)
{
    if (type->kind == TWIN_TYPE_IMAGE) {
        twin_parser_error(p, at, "an image can only be a parameter");
    }
    if ((type->kind == TWIN_TYPE_EVENT && type->space != TWIN_SPACE_PRIVATE) ||
        (type->kind == TWIN_TYPE_SAMPLER && type->space == TWIN_SPACE_LOCAL)) {
        twin_parser_error(p, at, "`%s` cannot be in the %s address space", type->keyword,
                          twin_space_name(type->space));
    }
    twin_require_half(p, type, at);
}

static void remember_value(twin_parser *p, twin_var *var)
{
    twin_const_value value;
    if (!twin_type_is_aggregate(var->type) && !(var->type->qualifiers & TWIN_VOLATILE) &&
        twin_constant_evaluate(p->arena, var->init->items[0].value, &value)) {
        var->value = twin_arena_copy(p->arena, &value, sizeof value);
    }
}

static void initialise(twin_parser *p, twin_var *var)
{
    if (!var->type->unsized) {
        twin_require_complete(p, var->type, var->at);
    }
    const twin_type *type = var->type;
    var->init = twin_parse_initialiser(p, &type, var->storage == TWIN_STORAGE_STATIC);
    var->type = type;
}

static twin_var *declare_linked(twin_parser *p, const twin_specifiers *specifiers,
                                const twin_token *name, const twin_type *type)
{
    twin_name_binding *binding = twin_scope_link(p, name, TWIN_BINDING_VAR);
    if (!binding->var) {
        binding->var = twin_var_create(p, name, name, type);
        binding->var->external = specifiers->storage != TWIN_KW_STATIC;
        binding->var->defined = false;
    }
    twin_var *var = binding->var;
    if (!twin_type_same(var->type, type) || var->type->space != type->space ||
        var->type->qualifiers != type->qualifiers) {
        twin_parser_error(p, name, "`%s` was declared before as `%s`", var->name,
                          twin_parser_spell(p, var->type));
    }
    if (specifiers->storage == TWIN_KW_STATIC && var->external) {
        twin_parser_error(p, name, "`%s` was declared before without `static`", var->name);
    }
    if (var->type->unsized) {
        var->type = type;
    }
    return var;
}

static void parse_definition(twin_parser *p, twin_var *var, const twin_token *name)
{
    const twin_token *first = p->in.cursor;
    if (twin_parser_accept(p, TWIN_TOKEN_ASSIGN)) {
        if (var->storage == TWIN_STORAGE_LOCAL) {
            twin_parser_error(p, name, "a `local` variable cannot have an initialiser");
        }
        if (var->init) {
            twin_parser_error(p, name, "`%s` is already defined", var->name);
        }
        initialise(p, var);
        twin_phrase_add(p, TWIN_SYNTAX_INITIALISER, first);
        if ((var->type->qualifiers & TWIN_CONST) || var->type->space == TWIN_SPACE_CONSTANT) {
            remember_value(p, var);
        }
    } else if (var->type->space == TWIN_SPACE_CONSTANT && !var->init) {
        twin_parser_error(p, name, "a `constant` variable needs an initialiser");
    }
    twin_require_complete(p, var->type, name);
    var->defined = true;
}

/* Reads its initialiser too, if it has one. */
twin_var *twin_declare_variable(twin_parser *p, const twin_specifiers *specifiers,
                                const twin_declarator *declarator)
{
    const twin_token *name = declarator->name;
    const twin_type *type = declarator->type;
    const bool is_extern = specifiers->storage == TWIN_KW_EXTERN;
    const bool linked = !p->in.body || is_extern;
    if (specifiers->is_kernel || specifiers->is_inline) {
        twin_parser_error(p, name, "only a function can be `kernel` or `inline`");
    }
    const bool lasts = linked || specifiers->storage == TWIN_KW_STATIC;
    type = twin_type_in_space(p->types, type,
                              lasts ? lasting_space(p, type, name) : block_space(p, type, name));
    check_type(p, type, name);
    twin_var *var =
        linked ? declare_linked(p, specifiers, name, type) : twin_var_create(p, name, name, type);
    if (!linked) {
        twin_scope_bind_new(p, name, TWIN_BINDING_VAR)->var = var;
    }
    if (!is_extern || (!p->in.body && twin_parser_at(p, TWIN_TOKEN_ASSIGN))) {
        parse_definition(p, var, name);
    }
    const uint64_t align =
        declarator->attributes.align ? declarator->attributes.align : twin_type_align(var->type);
    var->align = align > var->align ? align : var->align;
    return var;
}

/* compound-literal: '(' type-name ')' '{' ... '}', from its brace on */
twin_expr *twin_parse_compound_literal(twin_parser *p, const twin_type *type, const twin_token *at)
{
    twin_space space = TWIN_SPACE_PRIVATE;
    if (!p->in.body) {
        const bool is_constant =
            !p->has_global_variables || (type->has_space && type->space == TWIN_SPACE_CONSTANT);
        space = is_constant ? TWIN_SPACE_CONSTANT : TWIN_SPACE_GLOBAL;
    } else if (type->has_space && type->space != TWIN_SPACE_PRIVATE) {
        twin_parser_error(p, at, "a compound literal in a function is private");
    }
    twin_var *var = twin_var_create(p, NULL, at, twin_type_in_space(p->types, type, space));
    check_type(p, var->type, at);
    initialise(p, var);
    remember_value(p, var);

    twin_expr *literal = twin_expr_var(p, var, at);
    literal->kind = TWIN_EXPR_LITERAL;
    for (size_t i = 0; i < var->init->count; i++) {
        const uint32_t height = var->init->items[i].value->height + 1;
        literal->height = height > literal->height ? height : literal->height;
    }
    return twin_phrase_of(p, TWIN_SYNTAX_COMPOUND, at, at, twin_expr_finish(p, literal));
}
