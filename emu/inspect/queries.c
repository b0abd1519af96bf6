/* The operations that ask about the launch: its range, its images and its addresses. */
#include "emu/inspect/machine.h"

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
    uint64_t number = pointer >> TWIN_VIEW_SHIFT;
    const twin_view *view = &m->views[number < m->view_count ? number : 0];
    if (inst->op == TWIN_IR_SPACE_OF) {
        return pointer ? view->space : TWIN_SPACE_GLOBAL;
    }
    return view->image ? twin_image_field(view->image, inst->text) : 0;
}

bool twin_query_is_personal(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_GLOBAL_ID || inst->op == TWIN_IR_LOCAL_ID ||
           inst->op == TWIN_IR_GROUP_ID || inst->op == TWIN_IR_LOCAL_LINEAR_ID ||
           inst->op == TWIN_IR_LOCAL_SIZE;
}

uint64_t twin_query(const twin_machine *m, const twin_item *item, const twin_ir_inst *inst,
                    uint64_t operand)
{
    const twin_range *range = &m->in->range;
    bool narrow = m->in->ir->address_bits == 32;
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
        return d < 3 ? m->in->groups[d] : 1;
    case TWIN_IR_WORK_DIM:
        return range->dims;
    case TWIN_IR_LOCAL_LINEAR_ID:
        return item->linear;
    case TWIN_IR_MAX_SUB_GROUP_SIZE:
        return m->in->sub_group_size;
    case TWIN_IR_PTRTOINT:
        return narrow ? twin_pointer_narrow(m->views, m->view_count, operand) : operand;
    case TWIN_IR_INTTOPTR:
        return narrow ? twin_pointer_widen(m->views, m->view_count, operand) : operand;
    case TWIN_IR_PRINTF:
        return 0;
    default:
        return of_pointer(m, inst, operand);
    }
}
