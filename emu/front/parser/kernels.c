/* What OpenCL C asks of a kernel (1.2, 6.9), and its signature as a host sees it. */
#include "emu/front/parser/parser.h"

#include <string.h>

static const char *pointer_obstacle(const twin_parser *p, const twin_type *type)
{
    for (; type->kind == TWIN_TYPE_POINTER; type = type->base) {
        if (type->base->kind == TWIN_TYPE_POINTER && p->options->c_version < 200) {
            return "a pointer to a pointer needs -cl-std=CL2.0 or later";
        }
        if (type->base->space == TWIN_SPACE_PRIVATE || type->base->space == TWIN_SPACE_GENERIC) {
            return "a pointer must be to global, constant or local memory";
        }
    }
    return NULL;
}

/* Why a host cannot pass a value of this type, or NULL. */
static const char *obstacle(const twin_parser *p, const twin_type *type)
{
    const twin_record_type *record = type->kind == TWIN_TYPE_RECORD ? type->record : NULL;
    if ((type->kind == TWIN_TYPE_SCALAR && type->scalar == TWIN_SCALAR_BOOL) ||
        (record && record->has_bool)) {
        return "the size of `bool` differs between devices";
    }
    if (type->address_sized || (record && record->has_size)) {
        return "the size of `size_t` and its kin differs between devices";
    }
    if (type->kind == TWIN_TYPE_EVENT || type->kind == TWIN_TYPE_ATOMIC) {
        return "the host has no such type";
    }
    if (record && record->has_pointer && p->options->c_version < 200) {
        return "it holds a pointer";
    }
    return pointer_obstacle(p, type);
}

void twin_kernel_declare(twin_parser *p, twin_function *kernel, const twin_declarator *declarator)
{
    const twin_type *type = declarator->type;
    if (type->base->kind != TWIN_TYPE_VOID) {
        twin_parser_error(p, declarator->at, "a kernel must return `void`");
    }
    if (!kernel->external) {
        twin_parser_error(p, declarator->at, "a kernel cannot be `static`");
    }
    for (size_t i = 0; i < type->count; i++) {
        const char *why = obstacle(p, type->params[i]);
        if (why) {
            twin_parser_error(p, declarator->params ? declarator->params[i]->at : declarator->at,
                              "a kernel cannot take `%s`: %s",
                              twin_parser_spell(p, type->params[i]), why);
        }
    }
    /* The attributes of all its declarations add up. */
    twin_signature *signature = TWIN_NEW(p->arena, twin_signature);
    *signature = kernel->signature ? *kernel->signature : (twin_signature){.attributes = ""};
    const twin_attributes *given = &declarator->attributes;
    if (given->required_local[0]) {
        memcpy(signature->required_local, given->required_local, sizeof given->required_local);
    }
    if (given->required_sub_group) {
        signature->required_sub_group = given->required_sub_group;
    }
    if (given->kernel_text) {
        signature->attributes = given->kernel_text;
    }
    kernel->signature = signature;
}

static twin_param describe_parameter(twin_parser *p, const twin_var *var)
{
    const twin_type *type = var->type;
    twin_param param = {.name = var->name,
                        .kind = TWIN_PARAM_VALUE,
                        .type_name = twin_type_bare_name(p->arena, type),
                        .place = twin_parser_place(p, var->at)};
    if (type->kind == TWIN_TYPE_POINTER) {
        param.space = type->base->space;
        param.kind = param.space == TWIN_SPACE_LOCAL ? TWIN_PARAM_LOCAL : TWIN_PARAM_BUFFER;
        param.layout = twin_type_layout(p->arena, type->base);
        param.is_const =
            (type->base->qualifiers & TWIN_CONST) || param.space == TWIN_SPACE_CONSTANT;
        param.is_volatile = type->base->qualifiers & TWIN_VOLATILE;
        param.is_restrict = type->qualifiers & TWIN_RESTRICT;
    } else if (type->kind == TWIN_TYPE_IMAGE) {
        param.kind = TWIN_PARAM_IMAGE;
        param.space = TWIN_SPACE_GLOBAL;
        param.image = type->image;
        param.access = type->access;
    } else if (type->kind == TWIN_TYPE_SAMPLER) {
        param.kind = TWIN_PARAM_SAMPLER;
    } else {
        param.layout = twin_type_layout(p->arena, type);
    }
    return param;
}

/* No launch could give it such an argument, whether or not the body uses it. */
static void mark_unsupported(twin_parser *p, twin_function *kernel, const twin_var *param)
{
    twin_stmt *stmt = twin_stmt_add(p, NULL, TWIN_STMT_EXPR, param->at);
    stmt->last = param->at;
    stmt->expr = twin_expr_unsupported(
        p, p->types->void_type, param->at,
        strcmp(param->type->keyword, "pipe") == 0 ? "pipes" : "device-side enqueue");
    stmt->next = kernel->body->body;
    kernel->body->body = stmt;
}

void twin_kernel_define(twin_parser *p, twin_function *kernel)
{
    twin_signature *signature = twin_arena_copy(p->arena, kernel->signature, sizeof *signature);
    twin_param *params = TWIN_NEW_ARRAY(p->arena, twin_param, kernel->type->count);
    for (size_t i = 0; i < kernel->type->count; i++) {
        params[i] = describe_parameter(p, kernel->params[i]);
        if (kernel->params[i]->type->kind == TWIN_TYPE_OPAQUE) {
            mark_unsupported(p, kernel, kernel->params[i]);
        }
    }
    signature->name = kernel->name;
    signature->params = params;
    signature->param_count = kernel->type->count;
    signature->place = twin_parser_place(p, kernel->at);
    kernel->signature = signature;
    TWIN_PUSH(p->arena, p->unit->kernels, p->unit->kernel_count, kernel);
}
