/* The operations that ask about the launch: its range, its images and its addresses. */
#include "emu/vm/machine.h"

uint64_t twin_image_field(const twin_image_layout *image, const char *name)
{
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        {"width", image->width},
        {"height", image->height},
        {"row_pitch", image->row_pitch},
        {"channel_type", image->channel_type},
        {"channel_order", image->channel_order},
        {"slice_pitch", image->slice_pitch},
        {"depth", image->depth},
        {"layers", image->layers},
    };
    for (size_t i = 0; i < TWIN_COUNT(fields); i++) {
        if (strcmp(fields[i].name, name) == 0) {
            return fields[i].value;
        }
    }
    return image->kind;
}

static uint64_t of_pointer(const twin_machine *m, const twin_ir_inst *inst, uint64_t pointer)
{
    const twin_vm_region *region = twin_machine_region(m, pointer);
    if (inst->op == TWIN_IR_SPACE_OF) {
        return pointer ? region->space : TWIN_SPACE_GLOBAL;
    }
    return region->image ? twin_image_field(region->image, inst->text) : 0;
}

static uint64_t narrow_pointer(const twin_machine *m, uint64_t pointer)
{
    const twin_vm_region *region = twin_machine_region(m, pointer);
    return (uint32_t)(region->narrow_address + pointer - region->address);
}

/* An address a little before a region still belongs to it. */
static uint64_t widen_pointer(const twin_machine *m, uint64_t address)
{
    const twin_vm_region *region = &m->regions[m->region_count - 1];
    while (region > m->regions && address + TWIN_VM_PAGE < region->narrow_address) {
        region--;
    }
    return region->address + address - region->narrow_address;
}

/* Each argument has a region of its own. Where several share a buffer, this gives the same place as
 * an address in the whole of it, so that two pointers into it can be compared and subtracted. */
static uint64_t canonical_pointer(const twin_machine *m, uint64_t pointer)
{
    const twin_vm_region *own = twin_machine_region(m, pointer);
    return own->whole ? m->regions[own->whole].address + own->offset + pointer - own->address
                      : pointer;
}

uint64_t twin_query(const twin_machine *m, const twin_item *item, const twin_ir_inst *inst,
                    uint64_t operand)
{
    const twin_range *range = &m->vm->range;
    bool narrow = m->vm->ir->address_bits == 32;
    uint64_t d = operand;
    switch (inst->op) {
    case TWIN_IR_GLOBAL_ID:
        return d < 3 ? m->first_id[d] + item->id[d] : 0;
    case TWIN_IR_GLOBAL_SIZE:
        return d < 3 ? range->global[d] : 1;
    case TWIN_IR_GLOBAL_OFFSET:
        return d < 3 ? range->offset[d] : 0;
    case TWIN_IR_LOCAL_ID:
        return d < 3 ? item->id[d] : 0;
    case TWIN_IR_LOCAL_SIZE:
        return d < 3 ? m->size[d] : 1;
    case TWIN_IR_ENQUEUED_LOCAL_SIZE:
        return d < 3 ? range->local[d] : 1;
    case TWIN_IR_GROUP_ID:
        return d < 3 ? m->group_id[d] : 0;
    case TWIN_IR_NUM_GROUPS:
        return d < 3 ? m->vm->groups[d] : 1;
    case TWIN_IR_WORK_DIM:
        return range->dims;
    case TWIN_IR_LOCAL_LINEAR_ID:
        return item->linear;
    case TWIN_IR_MAX_SUB_GROUP_SIZE:
        return m->vm->sub_group_size;
    case TWIN_IR_PTRTOINT:
        operand = inst->flags & TWIN_IR_COPY ? operand : canonical_pointer(m, operand);
        return narrow ? narrow_pointer(m, operand) : operand;
    case TWIN_IR_INTTOPTR:
        return narrow ? widen_pointer(m, operand) : operand;
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
    case TWIN_IR_PTRDIFF: /* of one of its operands */
        return canonical_pointer(m, operand);
    case TWIN_IR_PRINTF:
        return 0;
    default:
        return of_pointer(m, inst, operand);
    }
}
