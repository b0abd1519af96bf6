/* Holds an access against what is known of its root before the launch. The rules are those of
 * emu/sanitize/{addresses,objects,aliasing}.c, made so strict that they need no offset. */
#include "emu/instrument/passes.h"

/* The one class of scalar that a variable is declared to hold; SIZE_MAX for a struct or a union. */
static size_t declared_class(const twin_layout *layout)
{
    while (layout && layout->kind == TWIN_LAYOUT_ARRAY) {
        layout = layout->element;
    }
    if (!layout) {
        return TWIN_ALIASES_ALL;
    }
    return layout->kind == TWIN_LAYOUT_STRUCT || layout->kind == TWIN_LAYOUT_UNION ||
                   layout->kind == TWIN_LAYOUT_POINTER || layout->kind == TWIN_LAYOUT_VOID
               ? SIZE_MAX
               : twin_alias_class(layout->scalar);
}

/* `usual` is the type by which the memory has been accessed so far. */
static bool has_usual_type(const twin_ir_lvalue *lvalue, const twin_layout *declared,
                           twin_ir_lvalue *usual)
{
    if (!lvalue || lvalue->is_named || lvalue->alias_class == TWIN_ALIASES_ALL) {
        return true;
    }
    size_t held = declared_class(declared);
    if (held != TWIN_ALIASES_ALL) {
        return held == lvalue->alias_class;
    }
    if (!usual->type_name) {
        *usual = *lvalue;
    }
    usual->owner = usual->owner.line ? usual->owner : lvalue->owner;
    return usual->alias_class == lvalue->alias_class &&
           (!lvalue->owner.line || (lvalue->owner.line == usual->owner.line &&
                                    lvalue->owner.column == usual->owner.column));
}

/* Regions that share a memory share an entry. */
static size_t type_entry(const twin_vm *vm, const twin_vm_region *region)
{
    const twin_vm_region *first = region->memory ? vm->regions : region;
    while (first->memory != region->memory) {
        first++;
    }
    return (size_t)(first - vm->regions);
}

bool twin_access_is_permitted(const twin_vm *vm, const twin_ir_inst *access,
                              const twin_ir_inst *root, twin_ir_lvalue *types)
{
    const twin_vm_region *region = twin_root_region(vm, root);
    const twin_ir_object *object = region ? region->object : root->object;
    size_t entry = region ? type_entry(vm, region) : vm->region_count + object->id;
    twin_space space = region ? region->space : TWIN_SPACE_PRIVATE;
    bool reads = access->op != TWIN_IR_STORE, writes = access->op != TWIN_IR_LOAD;
    bool is_named = access->lvalue && access->lvalue->is_named;
    uint64_t align = twin_inst_is_access(access) ? access->bits : twin_touched_bytes(access);
    if (region && ((reads && region->refuses[0]) || (writes && region->refuses[1]) ||
                   (align && region->address % align))) {
        return false;
    }
    /* The program's own variables last beyond the launch, which only the interpreter allows for. */
    if (writes && (space == TWIN_SPACE_CONSTANT || (object && space == TWIN_SPACE_GLOBAL))) {
        return false;
    }
    if (object && !is_named &&
        ((writes && object->is_const) || (object->layout && object->align < align))) {
        return false;
    }
    const twin_layout *declared = NULL;
    if (object) {
        declared = object->layout;
    } else if (region && !region->repeats) {
        declared = region->layout;
    }
    return !(vm->code.hazards.puns >> space & 1) ||
           has_usual_type(access->lvalue, declared, &types[entry]);
}
