/* What passes share: rebuilding a function in order, and copying instructions. */
#include "emu/passes/rewrite.h"

void twin_pass_verify(twin_arena *arena, const twin_ir_func *func, const char *pass)
{
    const twin_status status = TWIN_VERIFY_IR ? twin_ir_verify(func) : TWIN_OK;
    if (status != TWIN_OK) {
        twin_arena_escape(arena, twin_fail(status, "%s, after %s()", twin_last_error(), pass));
    }
}

void twin_rewrite(twin_ir_rewriter *rewriter, twin_arena *arena, twin_ir_func *func,
                  twin_rewrite_rule *rule, const char *pass)
{
    rewriter->b = (twin_ir_builder){.arena = arena, .func = func};
    rewriter->rule = rule;
    rewriter->old_count = func->inst_count;
    rewriter->replaced = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count);
    twin_rewrite_block(rewriter, &func->body);
    twin_pass_verify(arena, func, pass);
}

twin_ir_inst *twin_rewrite_keep(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    twin_ir_append(rewriter->b.block, inst);
    twin_rewrite_block(rewriter, &inst->body);
    twin_rewrite_block(rewriter, &inst->otherwise);
    return NULL;
}

void twin_rewrite_block(twin_ir_rewriter *rewriter, twin_ir_block *block)
{
    twin_ir_block old = *block;
    twin_ir_block *outer = rewriter->b.block;
    *block = (twin_ir_block){0};
    rewriter->b.block = block;
    twin_rewrite_splice(rewriter, old);
    rewriter->b.block = outer;
}

twin_ir_inst *twin_rewrite_current(const twin_ir_rewriter *rewriter, twin_ir_inst *value)
{
    twin_ir_inst *better = value->id < rewriter->old_count ? rewriter->replaced[value->id] : NULL;
    return better ? better : value;
}

void twin_rewrite_splice(twin_ir_rewriter *rewriter, twin_ir_block block)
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
