/* Tells the sanitizers what C asks of indices, pointers and lifetimes: see emu/ir/checks.h. */
#include "emu/lower/state.h"

static const twin_ir_check *keep(twin_lowering *f, twin_ir_check check)
{
    return twin_arena_copy(f->b.arena, &check, sizeof check);
}

void twin_lower_check(twin_lowering *f, twin_ir_check check, twin_ir_inst *a, twin_ir_inst *b)
{
    if (!f->builtin) {
        a = a ? a : twin_ir_const(&f->b, TWIN_IR_I32, 0);
        twin_ir_build2(&f->b, TWIN_IR_CHECK, TWIN_IR_VOID, a, b ? b : a)->check = keep(f, check);
    }
}

/* Types. */

static unsigned alias_class(const twin_type *type)
{
    return type->kind == TWIN_TYPE_POINTER ? TWIN_ALIASES_POINTERS : twin_alias_class(type->scalar);
}

const twin_ir_lvalue *twin_lvalue_describe(twin_lowering *f, const twin_lvalue *place)
{
    if (f->builtin) {
        return NULL;
    }
    bool aliases_all = place->in_union || (place->flags & TWIN_IR_COPY) || place->type->may_alias;
    twin_ir_lvalue lvalue = {aliases_all ? TWIN_ALIASES_ALL : alias_class(place->type),
                             twin_type_bare_name(f->b.arena, place->type),
                             .is_named = place->object != NULL};
    if (place->owner) {
        lvalue.owner = place->owner->place;
        lvalue.type_name =
            twin_arena_format(f->b.arena, "%s in %s", lvalue.type_name,
                              place->owner->tag            ? place->owner->tag
                              : place->owner->typedef_name ? place->owner->typedef_name
                                                           : "a struct");
    }
    return twin_arena_copy(f->b.arena, &lvalue, sizeof lvalue);
}

static unsigned spaces_of(twin_space space)
{
    return space == TWIN_SPACE_GENERIC ? ~0U : 1U << space;
}

static bool may_pun(const twin_type *from, const twin_type *to)
{
    if (to->kind == TWIN_TYPE_VOID || to->kind == TWIN_TYPE_RECORD) {
        return to->kind == TWIN_TYPE_RECORD && to->record != from->record;
    }
    return alias_class(to) != TWIN_ALIASES_ALL &&
           (from->kind == TWIN_TYPE_VOID || from->kind == TWIN_TYPE_RECORD ||
            alias_class(from) != alias_class(to));
}

static void note_cast(twin_lowering *f, const twin_expr *cast)
{
    const twin_type *to = twin_type_element(cast->type->base);
    twin_ir_hazards *hazards = &f->b.func->hazards;
    if (cast->a->type->kind != TWIN_TYPE_POINTER) {
        hazards->puns |= cast->a->kind != TWIN_EXPR_CONST ? spaces_of(to->space) : 0;
        return;
    }
    const twin_type *from = twin_type_element(cast->a->type->base);
    unsigned spaces = spaces_of(from->space == TWIN_SPACE_GENERIC ? to->space : from->space);
    bool drops_const = from->qualifiers & ~to->qualifiers & TWIN_CONST;
    /* The built-ins' accesses have no type that matters. */
    hazards->puns |= may_pun(from, to) && cast != f->builtin_argument ? spaces : 0;
    hazards->casts |= drops_const || twin_type_align(to) > twin_type_align(from) ? spaces : 0;
}

static void check_space(twin_lowering *f, twin_ir_inst *pointer, unsigned spaces, const char *text)
{
    twin_lower_check(f, (twin_ir_check){TWIN_RULE_SPACE, spaces, .text = text},
                     twin_ir_build1(&f->b, TWIN_IR_SPACE_OF, TWIN_IR_I32, pointer), pointer);
}

static bool is_generic(const twin_type *type)
{
    return type->kind == TWIN_TYPE_POINTER && type->base->space == TWIN_SPACE_GENERIC;
}

void twin_lower_check_conversion(twin_lowering *f, const twin_expr *expr, twin_ir_inst *from,
                                 twin_ir_inst *to)
{
    if (f->builtin) {
        return;
    }
    if (expr->type->kind == TWIN_TYPE_POINTER) {
        note_cast(f, expr);
        if (is_generic(expr->a->type) && !is_generic(expr->type)) {
            check_space(f, from, spaces_of(expr->type->base->space),
                        "is cast to an address space that it is not in");
        }
    } else if (to->op == TWIN_IR_TRUNC && to != from && !expr->is_cast) {
        twin_lower_check(f,
                         (twin_ir_check){TWIN_RULE_NARROWING,
                                         .is_signed = twin_type_is_signed(expr->type),
                                         .text = twin_type_bare_name(f->b.arena, expr->type)},
                         from, to);
    }
}

void twin_lower_note_kept(twin_lowering *f, const twin_type *type)
{
    bool in_record = type->kind == TWIN_TYPE_RECORD && type->record->has_pointer;
    if (!f->builtin && (in_record || type->kind == TWIN_TYPE_POINTER)) {
        f->b.func->hazards.keeps |= in_record ? ~0U : spaces_of(type->base->space);
    }
}

/* Arrays inside other objects. */

static bool is_last_member(const twin_expr *array)
{
    const twin_record_type *record =
        array->kind == TWIN_EXPR_MEMBER ? array->a->type->record : NULL;
    return record && array->member == &record->members[record->member_count - 1];
}

/* Whether it is a row or a member array, whose length says where it ends. */
static bool is_bounded_part(const twin_lowering *f, const twin_expr *array)
{
    return !f->builtin && array->type->kind == TWIN_TYPE_ARRAY && twin_type_size(array->type) &&
           (array->kind == TWIN_EXPR_MEMBER || array->kind == TWIN_EXPR_DEREF);
}

/* A trailing array of one element stands for a flexible one, and the first row for all rows. */
static bool stands_for_more(twin_lowering *f, const twin_expr *array)
{
    twin_value row;
    if (array->kind == TWIN_EXPR_MEMBER) {
        return array->type->count == 1 && is_last_member(array);
    }
    return array->a->kind != TWIN_EXPR_PTR_ADD ||
           (twin_lower_fold(f, array->a->b, &row) && !row.parts[0]->bits);
}

void twin_lower_check_element(twin_lowering *f, const twin_expr *sum, twin_ir_inst *address,
                              twin_ir_inst *index)
{
    const twin_expr *array = sum->a->a;
    bool is_inside = index->op == TWIN_IR_CONST && index->bits < array->type->count;
    if (is_bounded_part(f, array) && sum->op == TWIN_ADD && !is_inside) {
        twin_lower_check(
            f,
            (twin_ir_check){TWIN_RULE_ELEMENT, array->type->count,
                            twin_type_is_signed(sum->b->type), stands_for_more(f, array),
                            .text = array->kind == TWIN_EXPR_MEMBER ? array->member->name : NULL},
            index, address);
    }
}

twin_ir_inst *twin_lower_part(twin_lowering *f, const twin_expr *array, twin_ir_inst *address)
{
    if (!is_bounded_part(f, array)) {
        return address;
    }
    bool is_row = array->kind == TWIN_EXPR_DEREF;
    twin_ir_inst *part = twin_ir_build1(&f->b, TWIN_IR_PART, TWIN_IR_PTR, address);
    part->check =
        keep(f, (twin_ir_check){TWIN_RULE_PART, twin_type_size(array->type),
                                .is_idiom = is_row || stands_for_more(f, array),
                                .of_bytes = twin_type_size(twin_type_element(array->type)) == 1,
                                .text = is_row ? NULL : array->member->name});
    return part;
}

void twin_lower_check_component(twin_lowering *f, const twin_expr *expr, twin_ir_inst *index)
{
    twin_lower_check(f,
                     (twin_ir_check){TWIN_RULE_COMPONENT, expr->a->type->count, true,
                                     .text = twin_type_bare_name(f->b.arena, expr->a->type)},
                     index, NULL);
}

/* Lifetimes. A variable is certainly alive where it is named, however control came there. */

void twin_lower_note_address(twin_lowering *f, const twin_lvalue *place)
{
    twin_ir_object *object = place->object;
    if (place->in_union && !f->builtin) {
        f->b.func->hazards.puns |= spaces_of(place->space);
    }
    if (object && object->space == TWIN_SPACE_PRIVATE && object->layout && !f->builtin) {
        object->is_pointed_to = true;
        twin_lower_check(f, (twin_ir_check){.rule = TWIN_RULE_LIVES}, twin_lower_address(f, object),
                         NULL);
    }
}

void twin_lower_end_lifetimes(twin_lowering *f, twin_ir_object *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (objects[i]->is_pointed_to) {
            twin_lower_check(f, (twin_ir_check){.rule = TWIN_RULE_DIES},
                             twin_lower_address(f, objects[i]), NULL);
        }
    }
}

/* Calls. */

static bool is_restricted(const twin_var *param)
{
    return param->type->kind == TWIN_TYPE_POINTER && (param->type->qualifiers & TWIN_RESTRICT);
}

void twin_lower_check_arguments(twin_lowering *f, const twin_function *callee,
                                const twin_value *args)
{
    if (!f->builtin && callee->builtin && callee->type->count &&
        is_generic(callee->type->params[0]) &&
        callee->type->params[0]->base->kind == TWIN_TYPE_ATOMIC) {
        check_space(f, args[0].parts[0], ~spaces_of(TWIN_SPACE_PRIVATE),
                    "is given to an atomic function, though it is in private memory");
    }
    for (size_t i = 0; callee->body && !callee->builtin && i < callee->type->count; i++) {
        const twin_var *first = callee->params[i];
        for (size_t j = 0; first->is_written_through && j < callee->type->count; j++) {
            const twin_var *second = callee->params[j];
            if (i != j && second->type->kind == TWIN_TYPE_POINTER &&
                (is_restricted(first) || is_restricted(second))) {
                const char *text = twin_arena_format(f->b.arena, "`%s` and `%s` of %s()",
                                                     first->name, second->name, callee->name);
                twin_lower_check(
                    f, (twin_ir_check){TWIN_RULE_RESTRICT, .is_idiom = true, .text = text},
                    args[i].parts[0], args[j].parts[0]);
            }
        }
    }
}
