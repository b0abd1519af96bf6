/* What a function uses, itself or through its calls. */
#include "emu/analysis/reach.h"

#include "core/map.h"

typedef struct search {
    twin_reach *reach;
    twin_arena *arena;
    twin_map seen;                 /* functions and objects, by address */
    const twin_ir_site *call_site; /* the innermost call in the user's code */
} search;

static bool is_new(search *s, void *thing)
{
    void **slot = twin_map_slot(&s->seen, s->arena, (const void *)&thing, sizeof thing);
    bool fresh = !*slot;
    *slot = thing;
    return fresh;
}

static void add_object(search *s, twin_ir_object *object)
{
    twin_reach *reach = s->reach;
    if (object->space == TWIN_SPACE_PRIVATE || !is_new(s, object)) {
        return;
    }
    if (object->space == TWIN_SPACE_LOCAL) {
        TWIN_PUSH(s->arena, reach->locals, reach->local_count, object);
    } else {
        TWIN_PUSH(s->arena, reach->globals, reach->global_count, object);
    }
}

static void add_func(search *s, twin_ir_func *func);

static void visit(twin_ir_inst *inst, void *context)
{
    search *s = context;
    const twin_ir_site *outer = s->call_site;
    const twin_ir_site *site = inst->site ? inst->site : outer;
    s->reach->uses[inst->op] = true;
    if (inst->op == TWIN_IR_ADDR) {
        add_object(s, inst->object);
    } else if (inst->op == TWIN_IR_CALL) {
        s->call_site = site;
        add_func(s, inst->callee);
        s->call_site = outer;
    } else if (inst->op == TWIN_IR_UNSUPPORTED && !s->reach->unsupported) {
        s->reach->unsupported = inst;
        s->reach->unsupported_site = site;
    }
}

static void add_func(search *s, twin_ir_func *func)
{
    if (is_new(s, func)) {
        twin_ir_walk(&func->body, visit, s);
        TWIN_PUSH(s->arena, s->reach->funcs, s->reach->func_count, func);
    }
}

void twin_reach_find(twin_reach *out, twin_arena *arena, twin_ir_func *entry)
{
    *out = (twin_reach){0};
    search s = {.reach = out, .arena = arena};
    add_func(&s, entry);
    for (size_t i = 0; i < out->global_count; i++) {
        const twin_ir_object *object = out->globals[i];
        for (size_t r = 0; r < object->reloc_count; r++) {
            add_object(&s, object->relocs[r].target);
        }
    }
}

bool twin_reach_has(const twin_reach *reach, unsigned properties)
{
    for (int op = 0; op < TWIN_IR_OP_COUNT; op++) {
        if (reach->uses[op] && twin_ir_op_is((twin_ir_op)op, properties)) {
            return true;
        }
    }
    return false;
}
