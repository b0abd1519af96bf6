/* The shadow words of shared memory, with which races and reads of unset bytes are noticed.
 *
 * A granule of global memory must have one owner for the whole launch. Threads claim it with a
 * plain load and store, so two may both find it free. Each therefore counts its claims, and the
 * host holds the total against the granules that have an owner.
 *
 * Local memory is one thread's. Its words say who wrote and who read a granule last, and in which
 * epoch: the time between two barriers. */
#include "emu/instrument/sharing.h"

enum {
    WORD = 4,
    MOST_GRANULES = 64,
    /* A local word is an epoch, plus a linear local id or one of these. */
    BY_ATOMICS = TWIN_MOST_GROUP_ITEMS, /* plus their twin_ir_op */
    BY_MANY = 2 * TWIN_MOST_GROUP_ITEMS - 1,
    EPOCH = 2 * TWIN_MOST_GROUP_ITEMS
};

/* The shadow words of a family. */
typedef struct words {
    twin_ir_builder *b;
    twin_space space;
    twin_ir_inst *offsets[MOST_GRANULES];
    size_t count;
} words;

static twin_ir_inst *load(const words *w, twin_ir_inst *shadow, size_t index)
{
    return twin_build_word_access(w->b, shadow, w->offsets[index], w->space, NULL);
}

static void store_all(const words *w, twin_ir_inst *shadow, twin_ir_inst *value)
{
    for (size_t i = 0; i < w->count; i++) {
        twin_build_word_access(w->b, shadow, w->offsets[i], w->space, value);
    }
}

/* Whether a word is `own`, or lies from `least` to below `end`. */
static twin_ir_inst *is_own_or_in(twin_ir_builder *b, twin_ir_inst *word, twin_ir_inst *own,
                                  uint32_t least, twin_ir_inst *end)
{
    return twin_build_either(b, twin_build_test(b, TWIN_IR_EQ, word, own),
                             twin_build_test(b, TWIN_IR_ULT,
                                             twin_ir_with_const(b, TWIN_IR_SUB, word, least),
                                             twin_ir_with_const(b, TWIN_IR_SUB, end, least)));
}

static twin_ir_inst *are_own_or_in(const words *w, twin_ir_inst *shadow, twin_ir_inst *own,
                                   uint32_t least, twin_ir_inst *end)
{
    twin_ir_inst *all = NULL;
    for (size_t i = 0; i < w->count; i++) {
        all = twin_build_both(w->b, all, is_own_or_in(w->b, load(w, shadow, i), own, least, end));
    }
    return all;
}

/* After a store of `own`. It is false in all but one of the lanes that had one address. */
static twin_ir_inst *are_own(const words *w, twin_ir_inst *shadow, twin_ir_inst *own)
{
    twin_ir_inst *all = NULL;
    for (size_t i = 0; i < w->count; i++) {
        all =
            twin_build_both(w->b, all, twin_build_test(w->b, TWIN_IR_EQ, load(w, shadow, i), own));
    }
    return all;
}

/* A builder for what is done unless the condition holds. */
static twin_ir_builder unless(twin_ir_builder *b, twin_ir_inst *condition)
{
    twin_ir_builder inner = *b;
    twin_ir_inst *fails = twin_ir_build1(b, TWIN_IR_NOT, TWIN_IR_BOOL, condition);
    inner.block = &twin_ir_build1(b, TWIN_IR_IF, TWIN_IR_VOID, fails)->body;
    return inner;
}

/* As an assertion, which first tells the host who has one of the granules. */
static void assert_no_rival(twin_sharing *s, twin_ir_builder *b, twin_ir_inst *const *found,
                            twin_ir_inst *const *is_fine, size_t count)
{
    twin_ir_inst *all = NULL;
    for (size_t i = 0; i < count; i++) {
        all = twin_build_both(b, all, is_fine[i]);
    }
    if (!s->rival) {
        s->rival = twin_build_param(s->out, b, (twin_added_param){TWIN_ADDED_RIVAL, .bytes = WORD});
    }
    twin_ir_builder failed = unless(b, all);
    twin_ir_inst *rival = found[0];
    for (size_t i = 1; i < count; i++) {
        rival = twin_ir_build3(&failed, TWIN_IR_SELECT, TWIN_IR_I32, is_fine[i], rival, found[i]);
    }
    twin_build_word_access(&failed, s->rival, twin_ir_const(b, TWIN_IR_I32, 0), TWIN_SPACE_LOCAL,
                           rival);
    twin_build_abandon(&failed, TWIN_IR_VOID);
}

static void access_global(twin_sharing *s, const words *w, twin_ir_inst *owners,
                          const twin_access_family *family, const twin_shared_memory *memory)
{
    twin_ir_builder *b = w->b;
    twin_ir_op op = family->first->op;
    twin_ir_inst *own = twin_inst_is_access(family->first)
                            ? twin_build_owner(b, s->out->vm)
                            : twin_ir_const(b, TWIN_IR_I32, TWIN_OWNER_ATOMICS + op);
    twin_ir_inst *free_below = twin_ir_const(
        b, TWIN_IR_I32, op == TWIN_IR_STORE ? TWIN_OWNER_ATOMICS : TWIN_OWNER_NONE_UNSET);
    twin_ir_inst *found[MOST_GRANULES] = {0}, *is_fine[MOST_GRANULES], *is_free[MOST_GRANULES];
    twin_ir_inst *all_own = NULL;
    for (size_t i = 0; i < w->count; i++) {
        found[i] = load(w, owners, i);
        is_free[i] = twin_build_test(b, TWIN_IR_ULT, found[i], free_below);
        twin_ir_inst *is_own = twin_build_test(b, TWIN_IR_EQ, found[i], own);
        is_fine[i] = twin_build_either(b, is_free[i], is_own);
        all_own = twin_build_both(b, all_own, is_own);
    }
    assert_no_rival(s, b, found, is_fine, w->count);
    memory->use->needs_second_run |=
        memory->use->is_written && op != TWIN_IR_STORE && !family->is_stored_next;
    if (op != TWIN_IR_LOAD) {
        /* Threads that only read a word can all keep it in their caches. */
        twin_ir_builder claim = op == TWIN_IR_STORE ? *b : unless(b, all_own);
        words claimed = *w;
        claimed.b = &claim;
        store_all(&claimed, owners, own);
        for (size_t i = 0; i < w->count; i++) {
            twin_ir_build1(&claim, TWIN_IR_TALLY, TWIN_IR_VOID, is_free[i]);
        }
    }
}

static void record_local_read(const words *w, twin_ir_inst *readers, twin_ir_inst *own,
                              twin_ir_inst *now)
{
    twin_ir_builder *b = w->b;
    twin_ir_inst *was_alone = are_own_or_in(w, readers, own, 0, now);
    store_all(w, readers, own);
    twin_ir_builder shared = unless(b, twin_build_both(b, was_alone, are_own(w, readers, own)));
    words by_many = *w;
    by_many.b = &shared;
    store_all(&by_many, readers, twin_ir_with_const(&shared, TWIN_IR_ADD, now, BY_MANY));
}

static twin_ir_inst *shadow_param(twin_sharing *s, twin_ir_builder *b, twin_ir_inst **by_region,
                                  const twin_vm_region *region)
{
    size_t index = (size_t)(region - s->out->vm->regions);
    unsigned granule = s->memories[index]->use->granule;
    bool is_local = region->space == TWIN_SPACE_LOCAL;
    uint64_t size = is_local ? region->size : region->memory->size;
    uint64_t bytes = (size + granule - 1) / granule * WORD;
    if (!by_region[index]) {
        by_region[index] =
            twin_build_param(s->out, b,
                             (twin_added_param){is_local ? TWIN_ADDED_ZEROS : TWIN_ADDED_TABLE,
                                                region, bytes, TWIN_TABLE_OWNERS});
    }
    return by_region[index];
}

/* A word of 0 is before the first epoch, and so says that the granule is unset. */
static void access_local(twin_sharing *s, const words *w, const twin_vm_region *region,
                         const twin_ir_inst *access, const twin_shared_memory *memory)
{
    twin_ir_builder *b = w->b;
    twin_ir_inst *writers = shadow_param(s, b, s->writers, region);
    twin_ir_inst *now = twin_ir_get(b, s->epoch);
    twin_ir_inst *who = twin_inst_is_access(access)
                            ? twin_ir_build0(b, TWIN_IR_LOCAL_LINEAR_ID, TWIN_IR_I32)
                            : twin_ir_const(b, TWIN_IR_I32, BY_ATOMICS + access->op);
    twin_ir_inst *own = twin_ir_build2(b, TWIN_IR_ADD, TWIN_IR_I32, now, who);
    bool reads = access->op == TWIN_IR_LOAD, stores = access->op == TWIN_IR_STORE;
    bool may_meet =
        (s->intervals[access->id] & (reads ? memory->written_in : memory->read_in)) != 0;
    twin_ir_inst *is_fine = NULL;
    if (reads && !may_meet) {
        for (size_t i = 0; i < w->count; i++) {
            is_fine = twin_build_both(b, is_fine,
                                      twin_build_test_const(b, TWIN_IR_NE, load(w, writers, i), 0));
        }
    } else {
        is_fine = are_own_or_in(w, writers, own, !stores, now);
    }
    if (!reads) {
        twin_ir_inst *readers = may_meet ? shadow_param(s, b, s->readers, region) : NULL;
        is_fine =
            twin_build_both(b, is_fine, readers ? are_own_or_in(w, readers, own, 0, now) : NULL);
        store_all(w, writers, own);
        is_fine = twin_build_both(b, is_fine, stores ? are_own(w, writers, own) : NULL);
    }
    twin_build_assert(b, is_fine);
    if (reads && may_meet) {
        record_local_read(w, shadow_param(s, b, s->readers, region), own, now);
    }
}

void twin_shadows_access(twin_sharing *s, twin_ir_builder *b, const twin_access_family *family)
{
    const twin_vm_region *region = twin_root_region(s->out->vm, family->start.root);
    const twin_shared_memory *memory = region ? s->memories[region - s->out->vm->regions] : NULL;
    unsigned granule = memory && memory->use->needs_shadow ? memory->use->granule : 0;
    /* Whatever the read could race with, the store does too. */
    bool is_covered = family->is_stored_next && granule && region->space != TWIN_SPACE_LOCAL &&
                      !memory->has_unset;
    if (!granule || is_covered) {
        return;
    }
    twin_ir_inst *start = twin_build_offset(b, family->start, 0);
    twin_build_assert(b, twin_build_is_multiple(b, start, granule));
    twin_ir_inst *first = twin_ir_with_const(b, TWIN_IR_MUL, start, WORD / granule);
    words w = {b,
               .space = region->space == TWIN_SPACE_LOCAL ? TWIN_SPACE_LOCAL : TWIN_SPACE_GLOBAL};
    for (uint64_t at = 0; at < MOST_GRANULES; at += granule) {
        if (family->bytes >> at & 1) {
            w.offsets[w.count++] = twin_ir_with_const(b, TWIN_IR_ADD, first, at / granule * WORD);
        }
    }
    if (w.space == TWIN_SPACE_LOCAL) {
        access_local(s, &w, region, family->first, memory);
    } else {
        access_global(s, &w, shadow_param(s, b, s->writers, region), family, memory);
    }
}

void twin_shadows_begin(twin_sharing *s, twin_ir_builder *b)
{
    s->epoch = twin_ir_var_add(b, TWIN_IR_I32, "epoch");
    twin_ir_set(b, s->epoch, twin_ir_const(b, TWIN_IR_I32, EPOCH));
}

void twin_shadows_barrier(twin_sharing *s, twin_ir_builder *b, const twin_ir_inst *barrier)
{
    if (barrier->args[0]->op != TWIN_IR_CONST) {
        twin_build_abandon(b, TWIN_IR_VOID);
    } else if (twin_barrier_orders_local(barrier)) {
        twin_ir_inst *next = twin_ir_with_const(b, TWIN_IR_ADD, twin_ir_get(b, s->epoch), EPOCH);
        twin_build_assert(b, twin_build_test_const(b, TWIN_IR_NE, next, 0));
        twin_ir_set(b, s->epoch, next);
    }
}
