/* SSA construction. The variables that remain are phi nodes.
 *   before:  x = 1; if (c) { x = 2; } use(x);
 *   after:   j = unset; if (c) { j = 2; } else { j = 1; } use(j);
 * A phi has a SET directly before its `join`, a SET on each incoming edge, and one GET: directly
 * after that construct or, if it is `carried`, at the start of that loop. Where only one arm of a
 * branch falls through, that arm moves out into the enclosing block. */
#include "emu/passes/passes.h"

#include "emu/analysis/liveness.h"
#include "emu/passes/rewrite.h"

/* An incoming edge of a construct's end, with the value of each variable on it. */
typedef struct edge {
    twin_ir_block *block; /* that it falls out of, or NULL */
    twin_ir_inst *mark;   /* else: what stands before its BREAK */
    twin_ir_inst **values;
} edge;

typedef struct join {
    twin_ir_inst *construct;
    twin_ir_var **vars; /* those from outside that are set inside */
    size_t var_count;
    twin_ir_inst **before;
    edge *edges;
    size_t edge_count;
} join;

typedef struct promoter {
    twin_ir_rewriter base;
    twin_liveness live;
    twin_ir_inst **current;   /* by variable; NULL if it is unset */
    twin_ir_inst **listed_by; /* by variable: the construct whose `vars` took it last */
    join **joins;             /* by id */
} promoter;

static void list_vars(promoter *p, join *j, const twin_ir_block *block)
{
    uint32_t start = p->live.extent[j->construct->id].start;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_SET && p->live.var[inst->var->id].start < start &&
            p->listed_by[inst->var->id] != j->construct) {
            p->listed_by[inst->var->id] = j->construct;
            TWIN_PUSH(p->base.b.arena, j->vars, j->var_count, inst->var);
        }
        list_vars(p, j, &inst->body);
        list_vars(p, j, &inst->otherwise);
    }
}

static twin_ir_inst **snapshot(promoter *p, const join *j)
{
    twin_ir_inst **values = TWIN_NEW_ARRAY(p->base.b.arena, twin_ir_inst *, j->var_count);
    for (size_t i = 0; i < j->var_count; i++) {
        values[i] = p->current[j->vars[i]->id];
    }
    return values;
}

static void restore(promoter *p, const join *j, twin_ir_inst *const *values)
{
    for (size_t i = 0; i < j->var_count; i++) {
        p->current[j->vars[i]->id] = values[i];
    }
}

static join *join_open(promoter *p, twin_ir_inst *construct)
{
    join *j = TWIN_NEW(p->base.b.arena, join);
    j->construct = construct;
    list_vars(p, j, &construct->body);
    list_vars(p, j, &construct->otherwise);
    j->before = snapshot(p, j);
    p->joins[construct->id] = j;
    return j;
}

static void add_edge(promoter *p, join *j, twin_ir_block *block, twin_ir_inst *mark)
{
    TWIN_PUSH(p->base.b.arena, j->edges, j->edge_count, ((edge){block, mark, snapshot(p, j)}));
}

static void set_in(promoter *p, twin_ir_block *block, twin_ir_var *var, twin_ir_inst *value)
{
    twin_ir_builder b = p->base.b;
    b.block = block;
    b.site = NULL;
    twin_ir_set(&b, var, value ? value : twin_ir_build0(&b, TWIN_IR_UNSET, var->type));
}

static void set_on_edge(promoter *p, const edge *e, twin_ir_var *var, twin_ir_inst *value)
{
    twin_ir_block added = {0};
    set_in(p, e->block ? e->block : &added, var, value);
    if (added.last) {
        added.last->next = e->mark->next;
        e->mark->next = added.first;
    }
}

static twin_ir_var *add_phi(promoter *p, const join *j, size_t index, twin_ir_inst *initial)
{
    twin_ir_var *var = twin_ir_var_add(&p->base.b, j->vars[index]->type, j->vars[index]->name);
    var->join = j->construct;
    set_in(p, p->base.b.block, var, initial);
    return var;
}

static bool needs_phi(const promoter *p, const join *j, size_t index)
{
    if (p->live.var[j->vars[index]->id].end <= p->live.extent[j->construct->id].end) {
        return false;
    }
    for (size_t e = 0; e < j->edge_count; e++) {
        if (j->edges[e].values[index] != j->before[index]) {
            return true;
        }
    }
    return false;
}

/* Appends the construct, with a phi for each variable whose value differs among its edges. */
static void join_close(promoter *p, const join *j)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_var **phis = TWIN_NEW_ARRAY(b->arena, twin_ir_var *, j->var_count);
    for (size_t i = 0; i < j->var_count; i++) {
        phis[i] = needs_phi(p, j, i) ? add_phi(p, j, i, NULL) : NULL;
        for (size_t e = 0; phis[i] && e < j->edge_count; e++) {
            set_on_edge(p, &j->edges[e], phis[i], j->edges[e].values[i]);
        }
    }
    twin_ir_append(b->block, j->construct);
    b->site = NULL;
    for (size_t i = 0; i < j->var_count; i++) {
        p->current[j->vars[i]->id] = phis[i] ? twin_ir_get(b, phis[i]) : j->before[i];
    }
}

static void promote_arm(promoter *p, join *j, twin_ir_block *arm)
{
    restore(p, j, j->before);
    twin_rewrite_block(&p->base, arm);
    if (!twin_block_breaks(arm)) {
        add_edge(p, j, arm, NULL);
    }
}

static void promote_if(promoter *p, twin_ir_inst *inst)
{
    join *j = join_open(p, inst);
    promote_arm(p, j, &inst->body);
    promote_arm(p, j, &inst->otherwise);
    if (j->edge_count == 2) {
        join_close(p, j);
        return;
    }
    twin_ir_append(p->base.b.block, inst);
    twin_block_move(p->base.b.block, j->edge_count ? j->edges[0].block : &inst->otherwise);
    restore(p, j, j->edge_count ? j->edges[0].values : j->before);
}

static void promote_block(promoter *p, twin_ir_inst *inst)
{
    join *j = join_open(p, inst);
    promote_arm(p, j, &inst->body);
    if (twin_block_breaks(&inst->body) && inst->body.last->target == inst) {
        edge *last = &j->edges[j->edge_count - 1];
        last->block = &inst->body;
        last->mark->next = NULL;
        inst->body.last = last->mark;
    }
    if (j->edge_count > 1 || (j->edge_count == 1 && !j->edges[0].block)) {
        join_close(p, j);
    } else {
        twin_block_move(p->base.b.block, &inst->body);
    }
}

static void promote_loop(promoter *p, twin_ir_inst *inst)
{
    twin_ir_builder *b = &p->base.b;
    join *j = join_open(p, inst);
    twin_ir_var **carried = TWIN_NEW_ARRAY(b->arena, twin_ir_var *, j->var_count);
    for (size_t i = 0; i < j->var_count; i++) {
        carried[i] = add_phi(p, j, i, j->before[i]);
        carried[i]->carried = true;
    }
    twin_ir_block old = inst->body;
    twin_ir_block *outer = b->block;
    inst->body = (twin_ir_block){0};
    b->block = &inst->body;
    b->site = NULL;
    for (size_t i = 0; i < j->var_count; i++) {
        p->current[j->vars[i]->id] = twin_ir_get(b, carried[i]);
    }
    twin_rewrite_splice(&p->base, old);
    for (size_t i = 0; i < j->var_count && !twin_block_breaks(&inst->body); i++) {
        set_in(p, &inst->body, carried[i], p->current[j->vars[i]->id]);
    }
    b->block = outer;
    join_close(p, j);
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    promoter *p = (promoter *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    switch (inst->op) {
    case TWIN_IR_GET:
        return p->current[inst->var->id] ? p->current[inst->var->id]
                                         : twin_ir_build0(b, TWIN_IR_UNSET, inst->type);
    case TWIN_IR_SET:
        p->current[inst->var->id] = inst->args[0]->op == TWIN_IR_UNSET ? NULL : inst->args[0];
        return NULL;
    case TWIN_IR_IF:
        promote_if(p, inst);
        return NULL;
    case TWIN_IR_BLOCK:
        promote_block(p, inst);
        return NULL;
    case TWIN_IR_LOOP:
        promote_loop(p, inst);
        return NULL;
    case TWIN_IR_BREAK:
        add_edge(p, p->joins[inst->target->id], NULL,
                 twin_ir_build0(b, TWIN_IR_UNSET, TWIN_IR_I32));
        return twin_rewrite_keep(rewriter, inst);
    default:
        return twin_rewrite_keep(rewriter, inst);
    }
}

void twin_pass_promote(twin_arena *arena, twin_ir_func *func)
{
    promoter p = {.current = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->var_count),
                  .listed_by = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->var_count),
                  .joins = TWIN_NEW_ARRAY(arena, join *, func->inst_count)};
    twin_liveness_find(&p.live, arena, func);
    /* No old variable is left afterwards, so the new ones are numbered afresh. */
    func->vars = NULL;
    func->var_count = 0;
    twin_rewrite(&p.base, arena, func, rule, __func__);
    for (size_t i = 0; i < func->result_count; i++) {
        const twin_ir_var *old = func->results[i];
        func->results[i] = twin_ir_var_add(&p.base.b, old->type, old->name);
        set_in(&p, &func->body, func->results[i], p.current[old->id]);
    }
}
