/* Gives each private object a shadow, with a word for each granule that is 1 once it is set. Where
 * the object becomes variables so does the shadow, and most assertions then fold away.
 *   before:  a[i] = x; use(a[k]);
 *   after:   a[i] = x; set[i] = 1; assert(set[k]); use(a[k]); */
#include "emu/instrument/passes.h"

#include "emu/analysis/liveness.h"

enum {
    WORD = 4,
    MOST_CLEARED_IN_LINE = 64
};

typedef struct shadowed {
    unsigned granule; /* its smallest access; 0 if it has none */
    twin_ir_inst *shadow;
} shadowed;

typedef struct tracker {
    twin_ir_rewriter base;
    shadowed *objects;
    twin_liveness live;
    uint32_t *copies;      /* by id: how many of its uses copy it to private memory */
    twin_ir_inst **is_set; /* by id, of a load that has no other use */
} tracker;

static shadowed *object_of(const tracker *t, const twin_ir_inst *inst)
{
    const twin_ir_inst *root =
        twin_inst_touches_memory(inst) ? twin_inst_private(inst->args[0]) : NULL;
    return root ? &t->objects[root->object->id] : NULL;
}

static void survey(twin_ir_inst *inst, void *context)
{
    tracker *t = context;
    shadowed *object = object_of(t, inst);
    if (object) {
        unsigned size = twin_touched_bytes(inst) < WORD ? twin_touched_bytes(inst) : WORD;
        object->granule = object->granule && object->granule < size ? object->granule : size;
    }
    if (object && inst->op == TWIN_IR_STORE && (inst->flags & TWIN_IR_COPY)) {
        t->copies[inst->args[1]->id]++;
    }
}

static twin_ir_inst *word(twin_ir_builder *b, uint64_t value)
{
    return twin_ir_const(b, TWIN_IR_I32, value);
}

static void clear(twin_ir_builder *b, twin_ir_inst *shadow)
{
    uint64_t size = shadow->object->size;
    if (size / WORD <= MOST_CLEARED_IN_LINE) {
        for (uint64_t at = 0; at < size; at += WORD) {
            twin_build_word_access(b, shadow, word(b, at), TWIN_SPACE_PRIVATE, word(b, 0));
        }
        return;
    }
    twin_ir_var *next = twin_ir_var_add(b, TWIN_IR_I32, NULL);
    twin_ir_set(b, next, word(b, 0));
    twin_ir_inst *loop = twin_ir_build0(b, TWIN_IR_LOOP, TWIN_IR_VOID);
    twin_ir_builder body = *b;
    body.block = &loop->body;
    twin_ir_inst *at = twin_ir_get(&body, next);
    twin_ir_builder end = body;
    end.block = &twin_ir_build1(&body, TWIN_IR_IF, TWIN_IR_VOID,
                                twin_build_test_const(&body, TWIN_IR_EQ, at, size))
                     ->body;
    twin_ir_break(&end, loop);
    twin_build_word_access(&body, shadow, at, TWIN_SPACE_PRIVATE, word(b, 0));
    twin_ir_set(&body, next, twin_ir_with_const(&body, TWIN_IR_ADD, at, WORD));
}

static void add_shadow(twin_ir_builder *b, shadowed *own, const twin_ir_object *object)
{
    uint64_t size = (object->size + own->granule - 1) / own->granule * WORD;
    own->shadow = twin_ir_build0(b, TWIN_IR_ADDR, TWIN_IR_PTR);
    own->shadow->object = twin_ir_private_add(b, "is_set", size, WORD);
    own->shadow->space = TWIN_SPACE_PRIVATE;
    clear(b, own->shadow);
}

static void track(tracker *t, const twin_ir_inst *access, const shadowed *own)
{
    twin_ir_builder *b = &t->base.b;
    twin_ir_inst *offset = twin_build_offset(b, twin_address_of(access), 0);
    twin_build_assert(b, twin_build_is_multiple(b, offset, own->granule));
    twin_ir_inst *first = twin_ir_with_const(b, TWIN_IR_MUL, offset, WORD / own->granule);
    twin_ir_inst *mark = NULL, *is_set = NULL;
    if (access->op == TWIN_IR_STORE) {
        uint32_t id = access->args[1]->id;
        mark = t->is_set[id] ? twin_ir_build1(b, TWIN_IR_ZEXT, TWIN_IR_I32, t->is_set[id])
                             : word(b, 1);
    }
    for (uint64_t i = 0; i < twin_touched_bytes(access) / own->granule; i++) {
        twin_ir_inst *found = twin_build_word_access(
            b, own->shadow, twin_ir_with_const(b, TWIN_IR_ADD, first, i * WORD), TWIN_SPACE_PRIVATE,
            mark);
        is_set = mark ? NULL
                      : twin_build_both(b, is_set, twin_build_test_const(b, TWIN_IR_NE, found, 0));
    }
    if (access->op == TWIN_IR_LOAD && t->live.uses[access->id] == t->copies[access->id]) {
        t->is_set[access->id] = is_set;
    } else {
        twin_build_assert(b, is_set);
    }
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    tracker *t = (tracker *)rewriter;
    bool has_object = inst->op == TWIN_IR_ADDR || inst->op == TWIN_IR_DECLARE;
    shadowed *own = has_object && inst->object->space == TWIN_SPACE_PRIVATE
                        ? &t->objects[inst->object->id]
                        : object_of(t, inst);
    if (inst->op != TWIN_IR_DECLARE) {
        twin_rewrite_keep(rewriter, inst);
    }
    if (!own || !own->granule) {
        return NULL;
    }
    if (inst->op == TWIN_IR_ADDR) {
        add_shadow(&rewriter->b, own, inst->object);
    } else if (inst->op == TWIN_IR_DECLARE) {
        clear(&rewriter->b, own->shadow);
    } else {
        track(t, inst, own);
    }
    return NULL;
}

void twin_instrument_privates(twin_arena *arena, twin_ir_func *func)
{
    tracker t = {.objects = TWIN_NEW_ARRAY(arena, shadowed, func->object_count),
                 .copies = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count),
                 .is_set = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count)};
    twin_liveness_find(&t.live, arena, func);
    twin_ir_walk(&func->body, survey, &t);
    twin_rewrite(&t.base, arena, func, rule, __func__);
}
