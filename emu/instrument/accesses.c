/* Guards every access. Neighbouring ones are guarded together, before the first, so that lanes can
 * still merge them.
 *   before:  x = a[4 * i]; y = a[4 * i + 1];
 *   after:   assert(16 * i <= size - 8); shadow words; x = a[4 * i]; y = a[4 * i + 1]; */
#include "emu/instrument/sharing.h"

#include "emu/analysis/liveness.h"

enum {
    FAMILY_BYTES = 64,
    LONGEST_SEARCH = 512 /* instructions, which keeps the pass linear */
};

typedef struct guard {
    twin_ir_rewriter base;
    twin_sharing sharing;
    twin_liveness live;
    bool *is_guarded;     /* by id */
    twin_ir_inst **sizes; /* by region */
} guard;

/* Whether what follows is sure to run too, and with no other work-item in between. */
static bool goes_straight_on(const twin_ir_inst *inst)
{
    return inst &&
           (twin_ir_op_is(inst->op, TWIN_OP_PURE) || twin_inst_touches_memory(inst) ||
            inst->op == TWIN_IR_ASSERT || inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET);
}

static const void *memory_of(const guard *g, const twin_ir_inst *root)
{
    const twin_vm_region *region = twin_root_region(g->sharing.out->vm, root);
    return !region ? (const void *)root : region->memory ? (const void *)region->memory : region;
}

/* The bytes of an access, with a bit for each from `start` on; 0 unless it lies there. */
static uint64_t bytes_within(twin_address start, const twin_ir_inst *access)
{
    twin_address at = twin_address_of(access);
    uint64_t size = twin_touched_bytes(access),
             from = (uint64_t)(at.displacement - start.displacement);
    bool is_inside = at.root == start.root && at.base == start.base &&
                     from <= FAMILY_BYTES - size && from % size == 0;
    return is_inside ? ((UINT64_C(1) << size) - 1) << from : 0;
}

static twin_access_family gather(guard *g, const twin_ir_inst *first)
{
    twin_access_family family = {first, .start = twin_address_of(first)};
    const void *memory = memory_of(g, family.start.root);
    uint64_t stored = 0;
    bool is_open = true; /* no access of another kind has come between */
    const twin_ir_inst *inst = first;
    for (int left = LONGEST_SEARCH; left && goes_straight_on(inst); left--, inst = inst->next) {
        if (!twin_inst_touches_memory(inst) || memory_of(g, twin_address_of(inst).root) != memory) {
            continue;
        }
        uint64_t bytes = bytes_within(family.start, inst);
        is_open &= inst->op == first->op;
        stored |= inst->op == TWIN_IR_STORE ? bytes : 0;
        family.bytes |= is_open ? bytes : 0;
        g->is_guarded[inst->id] |= is_open && bytes;
    }
    family.is_stored_next = first->op == TWIN_IR_LOAD && !(family.bytes & ~stored);
    return family;
}

static twin_ir_inst *size_of(guard *g, const twin_ir_inst *root)
{
    const twin_vm *vm = g->sharing.out->vm;
    if (root->op == TWIN_IR_ADDR) {
        return twin_ir_const(&g->base.b, TWIN_IR_I32, root->object->size);
    }
    const twin_vm_region *region = twin_root_region(vm, root);
    twin_ir_inst **size = &g->sizes[region - vm->regions];
    if (!*size) {
        *size = twin_build_param(g->sharing.out, &g->base.b,
                                 (twin_added_param){TWIN_ADDED_SIZE, .region = region});
    }
    return *size;
}

static void guard_family(guard *g, const twin_ir_inst *first)
{
    twin_ir_builder *b = &g->base.b;
    twin_access_family family = gather(g, first);
    uint64_t last = 63 - (uint64_t)__builtin_clzll(family.bytes);
    twin_ir_inst *size = twin_ir_with_const(b, TWIN_IR_UMAX, size_of(g, family.start.root), last);
    twin_ir_inst *end = twin_ir_with_const(b, TWIN_IR_SUB, size, last);
    twin_build_assert(b,
                      twin_build_test(b, TWIN_IR_ULT, twin_build_offset(b, family.start, 0), end));
    twin_shadows_access(&g->sharing, b, &family);
}

/* What only the interpreter follows: group functions, and atomics that order or choose. */
static bool is_unsupported(const guard *g, const twin_ir_inst *inst)
{
    bool updates = inst->op >= TWIN_IR_ATOMIC_ADD && inst->op <= TWIN_IR_ATOMIC_FMAX;
    return twin_ir_op_is(inst->op, TWIN_OP_MEETS) || inst->op == TWIN_IR_SUB_GROUP_BARRIER ||
           (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) && (!updates || g->live.uses[inst->id]));
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    guard *g = (guard *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    if (!g->sharing.epoch) {
        twin_shadows_begin(&g->sharing, b);
    }
    if (is_unsupported(g, inst)) {
        twin_arena_escape(
            b->arena, twin_fail(TWIN_ERR_UNSUPPORTED, "it has `%s`", twin_ir_op_name(inst->op)));
    }
    if (twin_inst_touches_memory(inst) && !g->is_guarded[inst->id]) {
        guard_family(g, inst);
    }
    if (inst->op == TWIN_IR_ATOMIC_FADD && !g->sharing.out->float_sum) {
        g->sharing.out->float_sum = inst;
    }
    twin_rewrite_keep(rewriter, inst);
    if (inst->op == TWIN_IR_BARRIER) {
        twin_shadows_barrier(&g->sharing, b, inst);
    }
    return NULL;
}

/* An atomic has taken the place of a loop. The loop's guesses are left beside it, and no longer
 * used. */
static void drop_guesses(const twin_liveness *live, twin_ir_block *block)
{
    twin_ir_inst *next, *first = block->first;
    const twin_ir_inst *atomic = NULL;
    *block = (twin_ir_block){0};
    for (twin_ir_inst *inst = first; inst; inst = next) {
        next = inst->next;
        atomic = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) ? inst
                 : goes_straight_on(inst)                ? atomic
                                                         : NULL;
        bool is_guess =
            inst->op == TWIN_IR_LOAD && (inst->flags & TWIN_IR_GUESS) && !live->uses[inst->id];
        bool is_confirmed = is_guess && atomic && atomic->args[0] == inst->args[0];
        for (const twin_ir_inst *later = next; is_guess && !is_confirmed && goes_straight_on(later);
             later = later->next) {
            is_confirmed =
                twin_ir_op_is(later->op, TWIN_OP_ATOMIC) && later->args[0] == inst->args[0];
        }
        drop_guesses(live, &inst->body);
        drop_guesses(live, &inst->otherwise);
        if (!is_confirmed) {
            twin_ir_append(block, inst);
        }
    }
}

void twin_instrument_accesses(twin_instrumented *out, twin_arena *arena, twin_ir_func *func)
{
    guard g = {.is_guarded = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
               .sizes = TWIN_NEW_ARRAY(arena, twin_ir_inst *, out->vm->region_count)};
    twin_liveness_find(&g.live, arena, func);
    drop_guesses(&g.live, &func->body);
    twin_sharing_find(&g.sharing, out, arena, func);
    twin_rewrite(&g.base, arena, func, rule, __func__);
}
