/* Finds the open choices in the lowered IR, one function at a time. docs/behaviours.md gives the
 * clause of each. */
#include "emu/analysis/choices.h"

#include <string.h>

enum {
    LEAST_BUFFER_ALIGNMENT = 64 /* CL_DEVICE_MEM_BASE_ADDR_ALIGN, of the embedded profile */
};

/* What an integer may hold. The greater wins. */
typedef enum address_kind {
    NO_ADDRESS,
    BUFFER_ADDRESS,
    ANY_ADDRESS
} address_kind;

/* What some code does with images, in the order of the source. */
typedef struct image_use {
    bool reads;  /* before any image fence */
    bool writes; /* after the last */
    bool fences; /* on every path */
} image_use;

typedef struct finder {
    twin_open_choice found;
    bool is_entry, grew;
    image_use *image_uses; /* by function; NULL unless the kernel has a read_write image */

    /* Of the function in hand, by id or by variable. */
    uint8_t *addresses, *var_addresses;
    const twin_ir_inst **loops; /* the innermost round it, or NULL */
} finder;

static void note(finder *f, const twin_ir_inst *inst, const char *what)
{
    if (!f->found.what) {
        f->found = (twin_open_choice){what, inst->site ? inst->site->place : f->found.place};
    }
}

static bool calls(const twin_ir_inst *inst, const char *prefix)
{
    return inst->op == TWIN_IR_CALL && inst->callee->builtin &&
           strncmp(inst->callee->name, prefix, strlen(prefix)) == 0;
}

/* Addresses as numbers. */

static const char ADDRESS_AS_NUMBER[] =
    "an address is used as a number, whose value the device chooses";

static address_kind address_in(const finder *f, const twin_ir_inst *value)
{
    return value->op == TWIN_IR_CONST || value->op == TWIN_IR_PARAM ? NO_ADDRESS
                                                                    : f->addresses[value->id];
}

static void raise_to(finder *f, uint8_t *known, address_kind kind)
{
    f->grew |= kind > *known;
    *known = kind > *known ? (uint8_t)kind : *known;
}

/* Whether every device gives the same result, though an operand is an address. */
static bool is_same_anywhere(const finder *f, const twin_ir_inst *inst, uint32_t index)
{
    const twin_ir_inst *other = inst->args[inst->arg_count == 2 ? 1 - index : index];
    bool is_const = other->op == TWIN_IR_CONST;
    bool is_aligned = is_const && address_in(f, inst->args[index]) == BUFFER_ADDRESS;
    switch (inst->op) {
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
        return is_const ? other->bits == 0 : address_in(f, other) != NO_ADDRESS;
    case TWIN_IR_AND:
        return is_aligned && other->bits < LEAST_BUFFER_ALIGNMENT;
    case TWIN_IR_UREM:
        return is_aligned && index == 0 && other->bits && LEAST_BUFFER_ALIGNMENT % other->bits == 0;
    default:
        return inst->op == TWIN_IR_INTTOPTR || inst->op == TWIN_IR_CHECK;
    }
}

static void follow_address(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    uint8_t *own = &f->addresses[inst->id];
    if (inst->op == TWIN_IR_PTRTOINT && !(inst->flags & TWIN_IR_COPY)) {
        raise_to(f, own, inst->space == TWIN_SPACE_GLOBAL ? BUFFER_ADDRESS : ANY_ADDRESS);
    } else if (inst->op == TWIN_IR_GET) {
        raise_to(f, own, f->var_addresses[inst->var->id]);
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        address_kind kind = address_in(f, inst->args[i]);
        bool moves = inst->op == TWIN_IR_ADD || (inst->op == TWIN_IR_SUB && i == 0) ||
                     inst->op == TWIN_IR_TRUNC || inst->op == TWIN_IR_ZEXT;
        if (inst->op == TWIN_IR_SET) {
            raise_to(f, &f->var_addresses[inst->var->id], kind);
        } else if (moves) {
            raise_to(f, own, kind);
        } else if (kind && !is_same_anywhere(f, inst, i)) {
            note(f, inst, ADDRESS_AS_NUMBER);
        }
    }
}

static void follow_addresses(finder *f, twin_arena *arena, const twin_ir_func *func)
{
    f->addresses = TWIN_NEW_ARRAY(arena, uint8_t, func->inst_count);
    f->var_addresses = TWIN_NEW_ARRAY(arena, uint8_t, func->var_count);
    do {
        f->grew = false;
        twin_ir_walk(&func->body, follow_address, f);
    } while (f->grew);
    for (size_t i = 0; i < func->result_count; i++) {
        if (f->var_addresses[func->results[i]->id]) {
            note(f, func->body.last, ADDRESS_AS_NUMBER);
        }
    }
}

/* Images that are read and written. */

static bool is_image_fence(const twin_ir_inst *inst)
{
    bool has_flags = inst->op == TWIN_IR_BARRIER || calls(inst, "atomic_work_item_fence") ||
                     calls(inst, "work_group_barrier") || calls(inst, "sub_group_barrier");
    return has_flags && inst->args[0]->op == TWIN_IR_CONST && (inst->args[0]->bits & 4);
}

/* Makes `*first` stand for itself and then `second`, which is what `inst` does. */
static void append_use(finder *f, const twin_ir_inst *inst, image_use *first, image_use second)
{
    if (first->writes && second.reads) {
        note(f, inst,
             "an image may be read after it was written with no CLK_IMAGE_MEM_FENCE "
             "between, so the device may give the old texel");
    }
    *first = (image_use){first->reads || (second.reads && !first->fences),
                         second.writes || (first->writes && !second.fences),
                         first->fences || second.fences};
}

static image_use follow_images(finder *f, const twin_ir_block *block)
{
    image_use all = {0};
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        image_use own = {calls(inst, "read_image"), calls(inst, "write_image"),
                         is_image_fence(inst)};
        if (inst->op == TWIN_IR_CALL && !inst->callee->builtin) {
            own = f->image_uses[inst->callee->id];
        } else if (inst->body.first || inst->otherwise.first) {
            image_use body = follow_images(f, &inst->body);
            image_use otherwise = follow_images(f, &inst->otherwise);
            if (inst->op == TWIN_IR_LOOP) {
                append_use(f, inst, &body, body);
            }
            own = (image_use){body.reads || otherwise.reads, body.writes || otherwise.writes,
                              body.fences && otherwise.fences};
        }
        append_use(f, inst, &all, own);
    }
    return all;
}

/* Control flow. */

static void find_loops(finder *f, const twin_ir_block *block, const twin_ir_inst *loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        f->loops[inst->id] = loop;
        find_loops(f, &inst->body, inst->op == TWIN_IR_LOOP ? inst : loop);
        find_loops(f, &inst->otherwise, loop);
    }
}

static bool is_inside(const finder *f, const twin_ir_inst *inst, const twin_ir_inst *loop)
{
    while (inst && inst != loop) {
        inst = f->loops[inst->id];
    }
    return inst == loop;
}

static void examine(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    if (inst->op == TWIN_IR_GOTO && !is_inside(f, inst, f->loops[inst->target->id])) {
        note(f, inst, "a jump into a loop is irreducible control flow, which a device may forbid");
    } else if (calls(inst, "atomic_compare_exchange_weak") && !f->loops[inst->id]) {
        note(f, inst, "a weak compare-and-exchange may fail for no reason, and is not in a loop");
    } else if (inst->op == TWIN_IR_ADDR && inst->object->space == TWIN_SPACE_LOCAL &&
               !f->is_entry) {
        note(f, inst,
             "a kernel with local variables is called by another, with an effect that the device "
             "defines");
    }
}

twin_open_choice twin_open_choice_find(twin_arena *arena, const twin_reach *reach,
                                       const twin_signature *signature)
{
    finder f = {.found.place = signature->place};
    size_t ids = 0;
    for (size_t i = 0; i < reach->func_count; i++) {
        ids = reach->funcs[i]->id >= ids ? reach->funcs[i]->id + 1 : ids;
    }
    for (size_t i = 0; i < signature->param_count; i++) {
        const twin_param *param = &signature->params[i];
        if (param->kind == TWIN_PARAM_IMAGE && param->access == TWIN_ACCESS_READ_WRITE) {
            f.image_uses = TWIN_NEW_ARRAY(arena, image_use, ids);
        }
    }
    for (size_t i = 0; i < reach->func_count; i++) {
        const twin_ir_func *func = reach->funcs[i];
        if (func->builtin) {
            continue;
        }
        f.is_entry = i + 1 == reach->func_count;
        f.loops = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->inst_count);
        find_loops(&f, &func->body, NULL);
        twin_ir_walk(&func->body, examine, &f);
        if (f.image_uses) {
            f.image_uses[func->id] = follow_images(&f, &func->body);
        }
        if (reach->uses[TWIN_IR_PTRTOINT]) {
            follow_addresses(&f, arena, func);
        }
    }
    return f.found;
}
