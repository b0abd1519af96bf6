/* Finds each branch's post-dominator, and what the code up to there may change. */
#include "emu/vm/assembler.h"

typedef struct fork_finder {
    const twin_ir_inst **ends; /* by id */
    uint32_t *depth;
} fork_finder;

static const twin_ir_inst *outer(const fork_finder *f, const twin_ir_inst *a, const twin_ir_inst *b)
{
    return !a || (b && f->depth[b->id] < f->depth[a->id]) ? b : a;
}

/* Gives the outermost construct that a BREAK in the block leaves, or NULL. */
static const twin_ir_inst *find_exits(fork_finder *f, const twin_ir_block *block, uint32_t depth)
{
    const twin_ir_inst *left = NULL;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        f->depth[inst->id] = depth;
        const twin_ir_inst *inner = outer(f, find_exits(f, &inst->body, depth + 1),
                                          find_exits(f, &inst->otherwise, depth + 1));
        f->ends[inst->id] = outer(f, inst, inner);
        left = outer(f, left, inst->op == TWIN_IR_BREAK ? inst->target : inner);
    }
    return left;
}

/* A path that stays in the construct that the other path leaves may later leave an outer one. */
static void follow_exits(twin_ir_inst *inst, void *context)
{
    const twin_ir_inst **ends = context;
    ends[inst->id] = ends[ends[inst->id]->id];
}

const twin_ir_inst **twin_forks_find(twin_arena *arena, const twin_ir_func *func)
{
    fork_finder f = {.ends = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->inst_count),
                     .depth = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count)};
    find_exits(&f, &func->body, 0);
    twin_ir_walk(&func->body, follow_exits, (void *)f.ends);
    return f.ends;
}

static void add_global_stores(twin_fork *paths, uint64_t count, bool repeats)
{
    if (count && (repeats || __builtin_add_overflow(paths->global_stores, count, &count))) {
        count = UINT64_MAX;
    }
    paths->global_stores = count ? count : paths->global_stores;
}

static void add_block(twin_fork *paths, const twin_assembler *as, const twin_ir_block *block,
                      bool repeats)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        bool any = inst->space == TWIN_SPACE_GENERIC;
        paths->is_opaque |= inst->op == TWIN_IR_LABEL || inst->op == TWIN_IR_BARRIER ||
                            inst->op == TWIN_IR_SUB_GROUP_BARRIER;
        if (inst->op == TWIN_IR_CALL) {
            const twin_fork *called = &as->routines[inst->callee->id]->stores;
            add_global_stores(paths, called->global_stores, repeats);
            paths->stores_local |= called->stores_local;
            paths->stores_private |= called->stores_private;
            paths->is_opaque |= called->is_opaque;
        } else if (inst->op == TWIN_IR_STORE ||
                   (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) && inst->op != TWIN_IR_ATOMIC_LOAD)) {
            add_global_stores(paths, any || inst->space == TWIN_SPACE_GLOBAL, repeats);
            paths->stores_local |= any || inst->space == TWIN_SPACE_LOCAL;
            paths->stores_private |= any || inst->space == TWIN_SPACE_PRIVATE;
        }
        add_block(paths, as, &inst->body, repeats || inst->op == TWIN_IR_LOOP);
        add_block(paths, as, &inst->otherwise, repeats);
    }
}

void twin_fork_add_stores(twin_fork *paths, const twin_assembler *as, const twin_ir_func *func,
                          const twin_ir_inst *construct)
{
    if (!construct) {
        add_block(paths, as, &func->body, func->has_labels);
        return;
    }
    add_block(paths, as, &construct->body, construct->op == TWIN_IR_LOOP);
    add_block(paths, as, &construct->otherwise, false);
}

typedef struct change_finder {
    twin_fork *paths;
    twin_registers *r;
    uint32_t end;
} change_finder;

static void add_change(twin_ir_inst *inst, void *context)
{
    change_finder *f = context;
    if (inst->op == TWIN_IR_SET && f->r->live.var[inst->var->id].end > f->end) {
        TWIN_PUSH(f->r->as->arena, f->paths->changed, f->paths->changed_count,
                  ((twin_typed_register){twin_register_of_var(f->r, inst->var), inst->var->type}));
    }
}

void twin_fork_add_changes(twin_fork *paths, twin_registers *r, const twin_ir_inst *construct)
{
    change_finder f = {paths, r, r->live.extent[construct->id].end};
    twin_ir_walk(&construct->body, add_change, &f);
    twin_ir_walk(&construct->otherwise, add_change, &f);
}
