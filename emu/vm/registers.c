/* Gives values and variables registers, few enough that a group's stay in the cache. */
#include "emu/vm/assembler.h"

/* A register, for as long as one value is live. */
struct twin_lease {
    struct twin_lease *next;
    uint32_t reg;
};

typedef struct read_list {
    struct read_list *next;
    uint32_t id;
} read_list;

typedef struct set_finder {
    twin_registers *r;
    read_list **unanswered; /* by variable: its GETs since the last SET */
} set_finder;

static void find_next_set(twin_ir_inst *inst, void *context)
{
    set_finder *f = context;
    if (inst->op == TWIN_IR_GET) {
        read_list *read = TWIN_NEW(f->r->as->arena, read_list);
        *read = (read_list){f->unanswered[inst->var->id], inst->id};
        f->unanswered[inst->var->id] = read;
    } else if (inst->op == TWIN_IR_SET) {
        for (const read_list *read = f->unanswered[inst->var->id]; read; read = read->next) {
            f->r->next_set[read->id] = f->r->live.extent[inst->id].start;
        }
        f->unanswered[inst->var->id] = NULL;
    }
}

void twin_registers_start(twin_registers *r, twin_assembler *as, const twin_ir_func *func)
{
    twin_arena *arena = as->arena;
    *r = (twin_registers){.as = as,
                          .of_value = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count),
                          .of_var = TWIN_NEW_ARRAY(arena, uint32_t, func->var_count),
                          .next_set = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count)};
    twin_liveness_find(&r->live, arena, func);
    r->ending = TWIN_NEW_ARRAY(arena, struct twin_lease *, r->live.end + 1);
    twin_ir_walk(&func->body, find_next_set,
                 &(set_finder){r, TWIN_NEW_ARRAY(arena, read_list *, func->var_count)});
    for (size_t i = 0; i < func->param_count; i++) {
        r->of_value[func->params[i]->id] = twin_register_fixed(as);
    }
    for (size_t i = 0; i < func->result_count; i++) {
        r->of_var[func->results[i]->id] = twin_register_fixed(as);
    }
}

uint32_t twin_register_fixed(twin_assembler *as)
{
    return as->code->register_count++;
}

uint32_t twin_register_constant(twin_assembler *as, uint64_t bits)
{
    void **slot = twin_map_slot(&as->constants, as->arena, &bits, sizeof bits);
    if (!*slot) {
        twin_constant_register constant = {twin_register_fixed(as), bits};
        TWIN_PUSH(as->arena, as->code->constants, as->code->constant_count, constant);
        *slot = twin_arena_copy(as->arena, &constant, sizeof constant);
    }
    return ((twin_constant_register *)*slot)->reg;
}

static uint32_t lease(twin_registers *r, twin_span span)
{
    if (span.start == 0) {
        return twin_register_fixed(r->as);
    }
    for (; r->released < span.start; r->released++) {
        while (r->ending[r->released]) {
            struct twin_lease *ended = r->ending[r->released];
            r->ending[r->released] = ended->next;
            ended->next = r->free;
            r->free = ended;
        }
    }
    struct twin_lease *taken = r->free;
    if (taken) {
        r->free = taken->next;
    } else {
        taken = TWIN_NEW(r->as->arena, struct twin_lease);
        taken->reg = twin_register_fixed(r->as);
    }
    taken->next = r->ending[span.end];
    r->ending[span.end] = taken;
    return taken->reg;
}

uint32_t twin_register_of(twin_registers *r, const twin_ir_inst *value)
{
    return value->op == TWIN_IR_CONST ? twin_register_constant(r->as, value->bits)
                                      : r->of_value[value->id];
}

uint32_t twin_register_of_var(twin_registers *r, const twin_ir_var *var)
{
    if (!r->of_var[var->id]) {
        r->of_var[var->id] = lease(r, r->live.var[var->id]);
    }
    return r->of_var[var->id];
}

uint32_t twin_register_define(twin_registers *r, const twin_ir_inst *value)
{
    const twin_ir_inst *next = value->next;
    if (next && next->op == TWIN_IR_SET && next->args[0] == value && r->live.uses[value->id] == 1) {
        return r->of_value[value->id] = twin_register_of_var(r, next->var);
    }
    return r->of_value[value->id] = lease(r, r->live.value[value->id]);
}

bool twin_register_share(twin_registers *r, const twin_ir_inst *get)
{
    twin_span span = r->live.value[get->id];
    twin_span *held = &r->live.var[get->var->id];
    uint32_t reg = twin_register_of_var(r, get->var);
    if (r->next_set[get->id] && r->next_set[get->id] < span.end) {
        return false;
    }
    if (held->start && held->end < span.end) {
        return false;
    }
    r->of_value[get->id] = reg;
    return true;
}
