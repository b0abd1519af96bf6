/* Variables and temporaries, and their initialisation. A scalar or a vector whose address is not
 * taken is one variable of the IR for each component; all else is in memory. */
#include "emu/lower/state.h"

/* A larger private table is filled by each work-item, since its bytes would be mostly zeros. */
enum {
    LARGEST_SHARED_TABLE = 1 << 20
};

static twin_ir_var **new_vars(twin_lowering *f, const twin_type *type, const char *name)
{
    unsigned count = twin_lower_width(type);
    twin_ir_var **vars = TWIN_NEW_ARRAY(f->b.arena, twin_ir_var *, count);
    for (unsigned i = 0; i < count; i++) {
        const char *full = name;
        if (name && count > 4) {
            full = twin_arena_format(f->b.arena, "%s.s%x", name, i);
        } else if (name && count > 1) {
            full = twin_arena_format(f->b.arena, "%s.%c", name, "xyzw"[i]);
        }
        vars[i] = twin_ir_var_add(&f->b, twin_lower_type(type), full);
    }
    return vars;
}

twin_ir_inst *twin_lower_address(twin_lowering *f, twin_ir_object *object)
{
    twin_ir_inst *address = twin_ir_build0(&f->b, TWIN_IR_ADDR, TWIN_IR_PTR);
    address->object = object;
    return address;
}

static twin_lvalue object_place(twin_lowering *f, twin_ir_object *object, const twin_type *type)
{
    twin_lvalue place = twin_lvalue_at(twin_lower_address(f, object), object->space, type);
    place.object = object;
    return place;
}

static void declare_object(twin_lowering *f, twin_ir_object *object)
{
    twin_ir_build0(&f->b, TWIN_IR_DECLARE, TWIN_IR_VOID)->object = object;
}

twin_lvalue twin_lower_temporary(twin_lowering *f, const twin_type *type)
{
    if (!twin_type_is_aggregate(type)) {
        return (twin_lvalue){.type = type, .vars = new_vars(f, type, NULL)};
    }
    twin_ir_object *object =
        twin_ir_private_add(&f->b, "temporary", twin_type_size(type), twin_type_align(type));
    declare_object(f, object);
    return object_place(f, object, type);
}

/* Made at the first use, since a jump can pass the declaration. */
static const twin_slot *private_slot(twin_lowering *f, const twin_var *var)
{
    twin_slot *slot = &f->unit->slots[var->id];
    if (slot->owner == f->b.func) {
        return slot;
    }
    *slot = (twin_slot){.owner = f->b.func};
    if (var->address_taken || twin_type_is_aggregate(var->type)) {
        slot->object = twin_ir_private_add(&f->b, var->name, twin_type_size(var->type), var->align);
        slot->object->layout = twin_type_layout(f->b.arena, var->type);
        slot->object->is_const = var->type->qualifiers & TWIN_CONST;
        slot->object->site = twin_lower_site(f, var->at);
    } else {
        slot->vars = new_vars(f, var->type, var->name[0] ? var->name : NULL);
    }
    return slot;
}

twin_lvalue twin_lower_variable(twin_lowering *f, const twin_var *var)
{
    if (var->storage != TWIN_STORAGE_PRIVATE) {
        return object_place(f, twin_lower_static(f->program, f->unit, var), var->type);
    }
    const twin_slot *slot = private_slot(f, var);
    if (slot->vars) {
        return (twin_lvalue){.type = var->type, .vars = slot->vars};
    }
    return slot->object ? object_place(f, slot->object, var->type)
                        : twin_lvalue_at(slot->address, TWIN_SPACE_PRIVATE, var->type);
}

/* Whether the items, in order, leave no byte to be filled with zeros. */
static bool covers(const twin_init *init, uint64_t size)
{
    uint64_t end = 0;
    for (size_t i = 0; i < init->count && init->items[i].offset == end; i++) {
        end += twin_type_size(init->items[i].value->type);
    }
    return end == size;
}

static void initialise(twin_lowering *f, const twin_var *var)
{
    const twin_init *init = var->init;
    twin_lvalue whole = twin_lower_variable(f, var);
    if (!twin_type_is_aggregate(var->type)) {
        twin_lower_into(f, &whole, init->items[0].value);
        return;
    }
    if (!covers(init, twin_type_size(var->type))) {
        twin_lvalue_copy(f, &whole, NULL);
    }
    for (size_t i = 0; i < init->count; i++) {
        const twin_expr *value = init->items[i].value;
        twin_lvalue part = twin_lvalue_part(f, &whole, init->items[i].offset, value->type);
        twin_lower_into(f, &part, value);
    }
}

static bool is_constant_table(twin_lowering *f, const twin_var *var)
{
    if (var->type->kind != TWIN_TYPE_ARRAY || twin_type_size(var->type) > LARGEST_SHARED_TABLE) {
        return false;
    }
    for (size_t i = 0; i < var->init->count; i++) {
        twin_value ignored;
        if (!twin_lower_fold(f, var->init->items[i].value, &ignored)) {
            return false;
        }
    }
    return true;
}

void twin_lower_unset(twin_lowering *f, twin_ir_var *const *vars, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        twin_ir_set(&f->b, vars[i], twin_ir_build0(&f->b, TWIN_IR_UNSET, vars[i]->type));
    }
}

static void leave_unset(twin_lowering *f, const twin_var *var)
{
    const twin_slot *slot = private_slot(f, var);
    if (slot->object) {
        declare_object(f, slot->object);
    } else {
        twin_lower_unset(f, slot->vars, twin_lower_width(var->type));
    }
}

void twin_lower_declare(twin_lowering *f, const twin_var *var)
{
    if (var->storage != TWIN_STORAGE_PRIVATE) {
        return;
    }
    if (!var->init) {
        leave_unset(f, var);
    } else if (is_constant_table(f, var)) {
        twin_copied_object copied = {.object = private_slot(f, var)->object,
                                     .filling = twin_ir_build0(&f->b, TWIN_IR_BLOCK, TWIN_IR_VOID),
                                     .init = var->init};
        twin_ir_block *outer = twin_lower_enter(f, &copied.filling->body);
        initialise(f, var);
        twin_lower_leave(f, outer);
        TWIN_PUSH(f->b.arena, f->copied, f->copied_count, copied);
    } else {
        initialise(f, var);
    }
    twin_ir_object *object = private_slot(f, var)->object;
    if (object) {
        TWIN_PUSH(f->b.arena, f->in_scope, f->in_scope_count, object);
    }
}
