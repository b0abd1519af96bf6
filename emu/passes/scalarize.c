/* Turns a private object into variables, if it is only loaded and stored, at constant offsets, and
 * no two different accesses overlap.
 *   before:  store(s + 4, x); use(load(s + 4));
 *   after:   s_4 = x; use(s_4); */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

enum {
    LARGEST_OBJECT = 2048
};

typedef struct part {
    uint64_t offset;
    unsigned size;
    twin_ir_var *var;
} part;

typedef struct candidate {
    bool refused;
    part **owners; /* by byte */
} candidate;

typedef struct scalarizer {
    twin_ir_rewriter base;
    twin_arena *arena;
    candidate *candidates; /* by object */
    bool changed;
} scalarizer;

static bool claim(scalarizer *s, const twin_ir_object *object, uint64_t offset, unsigned size)
{
    candidate *c = &s->candidates[object->id];
    if (object->size > LARGEST_OBJECT || offset + size > object->size) {
        return false;
    }
    c->owners = c->owners ? c->owners : TWIN_NEW_ARRAY(s->arena, part *, object->size);
    if (c->owners[offset]) {
        return c->owners[offset]->offset == offset && c->owners[offset]->size == size;
    }
    part *fresh = twin_arena_copy(s->arena, &(part){.offset = offset, .size = size}, sizeof(part));
    for (uint64_t at = offset; at < offset + size; at++) {
        if (c->owners[at]) {
            return false;
        }
        c->owners[at] = fresh;
    }
    return true;
}

static void survey(twin_ir_inst *inst, void *context)
{
    scalarizer *s = context;
    for (uint32_t i = 0; i < inst->arg_count && inst->op != TWIN_IR_PTRADD; i++) {
        const twin_ir_inst *address = twin_inst_private(inst->args[i]);
        uint64_t offset;
        if (address && !(i == 0 && twin_inst_is_access(inst) &&
                         twin_inst_fixed_address(inst->args[0], &offset) &&
                         claim(s, address->object, offset, twin_access_size(inst)))) {
            s->candidates[address->object->id].refused = true;
        }
    }
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    scalarizer *s = (scalarizer *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    const twin_ir_inst *address =
        twin_inst_is_access(inst) ? twin_inst_private(inst->args[0]) : NULL;
    uint64_t offset;
    if (!address || s->candidates[address->object->id].refused ||
        !twin_inst_fixed_address(inst->args[0], &offset)) {
        return twin_rewrite_keep(rewriter, inst);
    }
    part *p = s->candidates[address->object->id].owners[offset];
    p->var = p->var ? p->var : twin_ir_var_add(b, twin_access_type(inst), address->object->name);
    s->changed = true;
    if (inst->op == TWIN_IR_LOAD) {
        return twin_ir_convert(b, TWIN_IR_BITCAST, inst->type, twin_ir_get(b, p->var));
    }
    twin_ir_set(b, p->var, twin_ir_convert(b, TWIN_IR_BITCAST, p->var->type, inst->args[1]));
    return NULL;
}

bool twin_pass_scalarize(twin_arena *arena, twin_ir_func *func)
{
    scalarizer s = {.arena = arena,
                    .candidates = TWIN_NEW_ARRAY(arena, candidate, func->object_count)};
    twin_ir_walk(&func->body, survey, &s);
    twin_rewrite(&s.base, arena, func, rule, __func__);
    return s.changed;
}
