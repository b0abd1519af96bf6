/* What passes share: rebuilding a function in order, and copying instructions. */
#include "emu/passes/rewrite.h"

void twin_rewrite(twin_rewriter *rewriter, twin_arena *arena, twin_ir_func *func,
                  twin_rewrite_rule *rule)
{
    rewriter->b = (twin_ir_builder){.arena = arena, .func = func};
    rewriter->rule = rule;
    rewriter->old_count = func->inst_count;
    rewriter->replaced = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count);
    twin_rewrite_block(rewriter, &func->body);
}

twin_ir_inst *twin_rewrite_keep(twin_rewriter *rewriter, twin_ir_inst *inst)
{
    twin_ir_append(rewriter->b.block, inst);
    twin_rewrite_block(rewriter, &inst->body);
    twin_rewrite_block(rewriter, &inst->otherwise);
    return NULL;
}

void twin_rewrite_block(twin_rewriter *rewriter, twin_ir_block *block)
{
    twin_ir_block old = *block;
    twin_ir_block *outer = rewriter->b.block;
    *block = (twin_ir_block){0};
    rewriter->b.block = block;
    twin_rewrite_splice(rewriter, old);
    rewriter->b.block = outer;
}

twin_ir_inst *twin_rewrite_current(const twin_rewriter *rewriter, twin_ir_inst *value)
{
    twin_ir_inst *better = value->id < rewriter->old_count ? rewriter->replaced[value->id] : NULL;
    return better ? better : value;
}

void twin_rewrite_splice(twin_rewriter *rewriter, twin_ir_block block)
{
    twin_ir_inst *next;
    for (twin_ir_inst *inst = block.first; inst; inst = next) {
        next = inst->next;
        if (!rewriter->b.func->has_labels && twin_block_breaks(rewriter->b.block)) {
            return;
        }
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            inst->args[i] = twin_rewrite_current(rewriter, inst->args[i]);
        }
        rewriter->b.site = inst->site;
        rewriter->replaced[inst->id] = rewriter->rule(rewriter, inst);
    }
}

bool twin_block_breaks(const twin_ir_block *block)
{
    return block->last && block->last->op == TWIN_IR_BREAK;
}

static void count(twin_ir_inst *inst, void *total)
{
    (void)inst;
    ++*(uint32_t *)total;
}

uint32_t twin_block_size(const twin_ir_block *block)
{
    uint32_t total = 0;
    twin_ir_walk(block, count, &total);
    return total;
}

bool twin_block_has(const twin_ir_block *block, twin_ir_op op)
{
    const twin_ir_inst *inst = block->first;
    while (inst && inst->op != op && !twin_block_has(&inst->body, op) &&
           !twin_block_has(&inst->otherwise, op)) {
        inst = inst->next;
    }
    return inst != NULL;
}

void twin_block_move(twin_ir_block *to, twin_ir_block *from)
{
    if (from->first) {
        *(to->last ? &to->last->next : &to->first) = from->first;
        to->last = from->last;
        *from = (twin_ir_block){0};
    }
}

twin_ir_inst *twin_inst_copy(twin_ir_builder *b, const twin_ir_inst *inst)
{
    twin_ir_inst *copy = twin_ir_build(b, inst->op, inst->type, inst->args, inst->arg_count);
    twin_ir_inst fresh = *copy;
    *copy = *inst;
    copy->id = fresh.id;
    copy->args = fresh.args;
    copy->next = NULL;
    copy->body = copy->otherwise = (twin_ir_block){0};
    copy->site = inst->site ? inst->site : b->site;
    return copy;
}

twin_copier twin_copier_make(twin_arena *arena, const twin_ir_func *func)
{
    return (twin_copier){TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count), func->inst_count};
}

static twin_ir_inst *copy_of(const twin_copier *copier, twin_ir_inst *inst)
{
    return inst->id < copier->count && copier->copies[inst->id] ? copier->copies[inst->id] : inst;
}

void twin_block_copy(twin_copier *copier, twin_ir_builder b, const twin_ir_block *block,
                     const twin_ir_inst *omitted)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst == omitted) {
            continue;
        }
        twin_ir_inst *copy = twin_inst_copy(&b, inst);
        twin_ir_builder inner = b;
        copier->copies[inst->id] = copy;
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            copy->args[i] = copy_of(copier, inst->args[i]);
        }
        if (inst->op == TWIN_IR_BREAK) {
            copy->target = copy_of(copier, inst->target);
        }
        inner.block = &copy->body;
        twin_block_copy(copier, inner, &inst->body, NULL);
        inner.block = &copy->otherwise;
        twin_block_copy(copier, inner, &inst->otherwise, NULL);
    }
}

bool twin_loop_step(const twin_ir_inst *loop, const twin_ir_inst *get, int64_t *step)
{
    if (!get->var->carried || get->var->join != loop) {
        return false;
    }
    for (const twin_ir_inst *inst = loop->body.first; inst; inst = inst->next) {
        const twin_ir_inst *next =
            inst->op == TWIN_IR_SET && inst->var == get->var ? inst->args[0] : NULL;
        if (next && next->op == TWIN_IR_ADD && next->args[0] == get &&
            next->args[1]->op == TWIN_IR_CONST) {
            *step = twin_ir_const_signed(next->args[1]);
            return true;
        }
    }
    return false;
}

twin_ir_inst *twin_inst_convert(twin_ir_builder *b, twin_ir_op op, twin_ir_type type,
                                twin_ir_inst *value)
{
    return value->type == type ? value : twin_ir_build1(b, op, type, value);
}

twin_ir_inst *twin_inst_uncast(const twin_ir_inst *value)
{
    while (value->op == TWIN_IR_BITCAST) {
        value = value->args[0];
    }
    return (twin_ir_inst *)value;
}

bool twin_inst_is_shared_volatile(const twin_ir_inst *inst)
{
    return (inst->flags & TWIN_IR_VOLATILE) && inst->space != TWIN_SPACE_PRIVATE;
}

bool twin_inst_polls(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_ATOMIC_CMPXCHG || inst->op == TWIN_IR_ATOMIC_XCHG ||
           inst->op == TWIN_IR_ATOMIC_LOAD ||
           (inst->op == TWIN_IR_LOAD && twin_inst_is_shared_volatile(inst));
}

bool twin_inst_is_cheap(const twin_ir_inst *inst)
{
    switch (inst->op) {
    case TWIN_IR_SDIV:
    case TWIN_IR_UDIV:
    case TWIN_IR_SREM:
    case TWIN_IR_UREM:
        return inst->args[1]->op == TWIN_IR_CONST && inst->type != TWIN_IR_I64;
    case TWIN_IR_MATH:
    case TWIN_IR_SPACE_OF:
    case TWIN_IR_PTRTOINT:
    case TWIN_IR_INTTOPTR:
    case TWIN_IR_IMAGE_DATA:
    case TWIN_IR_IMAGE_INFO:
        return false;
    default:
        return twin_ir_op_is(inst->op, TWIN_OP_PURE);
    }
}

twin_ir_inst *twin_inst_root(twin_ir_inst *pointer)
{
    while (pointer->op == TWIN_IR_PTRADD) {
        pointer = pointer->args[0];
    }
    return pointer;
}

twin_ir_inst *twin_inst_private(twin_ir_inst *pointer)
{
    twin_ir_inst *root = twin_inst_root(pointer);
    return root->op == TWIN_IR_ADDR && root->object->space == TWIN_SPACE_PRIVATE ? root : NULL;
}

const twin_ir_inst *twin_inst_fixed_address(const twin_ir_inst *pointer, uint64_t *offset)
{
    *offset = 0;
    if (pointer->op == TWIN_IR_PTRADD && pointer->args[1]->op == TWIN_IR_CONST &&
        pointer->args[1]->type == TWIN_IR_I32) {
        *offset = pointer->args[1]->bits;
        pointer = pointer->args[0];
    }
    return pointer->op == TWIN_IR_ADDR ? pointer : NULL;
}

bool twin_inst_is_access(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_LOAD || inst->op == TWIN_IR_STORE;
}

unsigned twin_access_size(const twin_ir_inst *access)
{
    return twin_ir_type_size(twin_access_type(access));
}

twin_ir_type twin_access_type(const twin_ir_inst *access)
{
    return access->op == TWIN_IR_STORE ? access->args[1]->type : access->type;
}

/* One buffer can be given as both global and constant memory. */
static twin_space memory_of(const twin_ir_inst *access)
{
    return access->space == TWIN_SPACE_CONSTANT ? TWIN_SPACE_GLOBAL : access->space;
}

/* The ADDR or PARAM through which alone the access's memory can be reached, or NULL. */
static const twin_ir_inst *owner_of(const twin_ir_inst *access)
{
    const twin_ir_inst *root = twin_inst_root(access->args[0]);
    root = root->op == TWIN_IR_IMAGE_DATA ? root->args[0] : root;
    return root->op == TWIN_IR_ADDR || (root->flags & TWIN_IR_APART) ? root : NULL;
}

bool twin_accesses_may_meet(const twin_ir_inst *a, const twin_ir_inst *b)
{
    const twin_ir_inst *first = owner_of(a);
    const twin_ir_inst *second = owner_of(b);
    if (first && second) {
        bool objects = first->op == TWIN_IR_ADDR && second->op == TWIN_IR_ADDR;
        return objects ? first->object == second->object : first == second;
    }
    return memory_of(a) == memory_of(b) || a->space == TWIN_SPACE_GENERIC ||
           b->space == TWIN_SPACE_GENERIC;
}
