/* Loading and storing scalars and vectors, in variables and in memory. */
#include "emu/lower/state.h"

static uint16_t flags_of(const twin_type *type)
{
    return type->qualifiers & TWIN_VOLATILE ? TWIN_IR_VOLATILE : 0;
}

twin_lvalue twin_lvalue_at(twin_ir_inst *address, twin_space space, const twin_type *type)
{
    uint64_t align = twin_type_align(type);
    return (twin_lvalue){.type = type,
                         .address = address,
                         .space = space,
                         .align = align ? align : 1,
                         .flags = flags_of(type)};
}

twin_ir_inst *twin_lower_step(twin_lowering *f, twin_ir_inst *address, twin_ir_inst *index,
                              uint64_t size)
{
    twin_ir_builder *b = &f->b;
    twin_ir_inst *bytes = index;
    if (index->op == TWIN_IR_CONST) {
        if (index->bits * size == 0) {
            return address;
        }
        bytes = twin_ir_const(b, TWIN_IR_I64, index->bits * size);
    } else if (size != 1) {
        bytes = twin_ir_with_const(b, TWIN_IR_MUL, index, size);
    }
    return twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, address, bytes);
}

static twin_ir_inst *address_at(twin_lowering *f, const twin_lvalue *place, uint64_t offset)
{
    return twin_lower_step(f, place->address, twin_ir_const(&f->b, TWIN_IR_I64, offset), 1);
}

/* The largest power of two that divides both. */
static uint64_t common_align(uint64_t a, uint64_t b)
{
    return (a | b) & -(a | b);
}

twin_lvalue twin_lvalue_part(twin_lowering *f, const twin_lvalue *whole, uint64_t offset,
                             const twin_type *type)
{
    twin_lvalue part = twin_lvalue_at(address_at(f, whole, offset), whole->space, type);
    part.align = common_align(part.align, whole->align | offset);
    part.flags |= whole->flags;
    part.object = whole->object;
    part.in_union = whole->in_union;
    return part;
}

/* The first access to a vector carries its alignment. */
static twin_ir_inst *touch(twin_lowering *f, const twin_lvalue *place, unsigned component,
                           bool is_first, twin_ir_type type, twin_ir_inst *stored)
{
    uint64_t offset = (uint64_t)component * twin_ir_type_size(type);
    twin_ir_inst *address = address_at(f, place, offset);
    twin_ir_inst *inst = stored
                             ? twin_ir_build2(&f->b, TWIN_IR_STORE, TWIN_IR_VOID, address, stored)
                             : twin_ir_build1(&f->b, TWIN_IR_LOAD, type, address);
    inst->space = place->space;
    inst->bits = is_first ? common_align(place->align, offset) : 1;
    inst->flags = place->flags;
    inst->lvalue = twin_lvalue_describe(f, place);
    if (stored && twin_lower_width(place->type) == 3) {
        inst->flags |= (uint16_t)((3 - component) * TWIN_IR_TO_FOURTH);
    }
    return inst;
}

static twin_ir_inst *load_component(twin_lowering *f, const twin_lvalue *place, unsigned component,
                                    bool is_first)
{
    twin_ir_builder *b = &f->b;
    twin_ir_type type = twin_lower_type(place->type);
    if (component >= twin_lower_width(place->type)) {
        return twin_ir_build0(b, TWIN_IR_UNSET, type);
    }
    if (place->vars) {
        return twin_ir_get(b, place->vars[component]);
    }
    if (type == TWIN_IR_PTR) {
        twin_ir_inst *bits = touch(f, place, component, is_first, f->address_type, NULL);
        return twin_ir_build1(b, TWIN_IR_INTTOPTR, type, bits);
    }
    if (type == TWIN_IR_BOOL) {
        twin_ir_inst *byte = touch(f, place, component, is_first, TWIN_IR_I8, NULL);
        twin_lower_check(f, (twin_ir_check){TWIN_RULE_BOOL, .limit = 2}, byte, place->address);
        return twin_ir_build2(b, TWIN_IR_NE, type, byte, twin_ir_const(b, TWIN_IR_I8, 0));
    }
    return touch(f, place, component, is_first, type, NULL);
}

static void store_component(twin_lowering *f, const twin_lvalue *place, unsigned component,
                            bool is_first, twin_ir_inst *value)
{
    if (component >= twin_lower_width(place->type)) {
        return;
    }
    if (place->vars) {
        twin_ir_set(&f->b, place->vars[component], value);
        return;
    }
    if (value->type == TWIN_IR_PTR) {
        value = twin_ir_build1(&f->b, TWIN_IR_PTRTOINT, f->address_type, value);
        value->flags |= TWIN_IR_COPY;
    } else if (value->type == TWIN_IR_BOOL) {
        value = twin_lower_resize(f, value, TWIN_IR_I8, false);
    }
    touch(f, place, component, is_first, value->type, value);
}

/* All components of the place, before `index` picks one. */
static twin_value load_all(twin_lowering *f, const twin_lvalue *place)
{
    const uint8_t *picked = place->components;
    twin_value out =
        twin_value_new(f, picked ? place->component_count : twin_lower_width(place->type));
    for (unsigned i = 0; i < out.count; i++) {
        out.parts[i] = load_component(f, place, picked ? picked[i] : i, i == 0);
    }
    return out;
}

twin_value twin_lvalue_load(twin_lowering *f, const twin_lvalue *place)
{
    twin_value all = load_all(f, place);
    return place->index ? twin_value_of(f, twin_lower_pick(f, all, place->index)) : all;
}

/* The place's components, with the one that its `index` picks replaced. */
static twin_value with_replaced(twin_lowering *f, const twin_lvalue *place, twin_ir_inst *value)
{
    twin_ir_builder *b = &f->b;
    twin_value all = load_all(f, place);
    for (unsigned i = 0; i < all.count; i++) {
        twin_ir_inst *is_picked = twin_ir_build2(b, TWIN_IR_EQ, TWIN_IR_BOOL, place->index,
                                                 twin_ir_const(b, place->index->type, i));
        all.parts[i] =
            twin_ir_build3(b, TWIN_IR_SELECT, value->type, is_picked, value, all.parts[i]);
    }
    return all;
}

void twin_lvalue_store(twin_lowering *f, const twin_lvalue *place, twin_value value)
{
    if (place->index) {
        value = with_replaced(f, place, value.parts[0]);
    }
    for (unsigned i = 0; i < value.count; i++) {
        store_component(f, place, place->components ? place->components[i] : i, i == 0,
                        value.parts[i]);
    }
}
