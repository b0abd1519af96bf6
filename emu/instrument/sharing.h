/* How a kernel shares its memory among work-items, and the shadow memory that checks what cannot be
 * proved of that. */
#ifndef TWIN_EMU_INSTRUMENT_SHARING_H
#define TWIN_EMU_INSTRUMENT_SHARING_H

#include "emu/instrument/passes.h"

/* A set of barrier intervals. Each is known by the barrier that starts it, and several may share a
 * bit. */
typedef uint64_t twin_intervals;

/* One buffer or local variable. */
typedef struct twin_shared_memory {
    const twin_ir_inst **accesses;
    size_t access_count;
    twin_intervals read_in, written_in;
    twin_memory_use *use;
    bool has_unset;
} twin_shared_memory;

typedef struct twin_sharing {
    twin_instrumented *out;
    twin_shared_memory *
        *memories;             /* by region; NULL for one that nothing can write or leave unset */
    twin_intervals *intervals; /* by id: those that an access may lie in */

    /* For shadows.c, which makes each when it is first needed. */
    twin_ir_inst **writers, **readers; /* by region: the parameters with its shadow words */
    twin_ir_inst *rival;
    twin_ir_var *epoch;
} twin_sharing;

/* sharing.c. Settles each memory's `use`. */
void twin_sharing_find(twin_sharing *out, twin_instrumented *kernel, twin_arena *arena,
                       const twin_ir_func *func);

/* affine.c: whether it is proved that no byte of a buffer is written by one work-item and accessed
 * by another. */
bool twin_accesses_are_disjoint(const twin_vm *vm, const twin_shared_memory *memory);

/* Accesses of one kind that are sure to follow each other, at constant distances. */
typedef struct twin_access_family {
    const twin_ir_inst *first;
    twin_address start;  /* of the lowest */
    uint64_t bytes;      /* one bit for each that is touched, from there on */
    bool is_stored_next; /* of loads: the same work-item is sure to store to all those bytes */
} twin_access_family;

/* shadows.c: what goes at the start of the kernel, before a family, and after a barrier. */
void twin_shadows_begin(twin_sharing *s, twin_ir_builder *b);
void twin_shadows_access(twin_sharing *s, twin_ir_builder *b, const twin_access_family *family);
void twin_shadows_barrier(twin_sharing *s, twin_ir_builder *b, const twin_ir_inst *barrier);

static inline bool twin_barrier_orders_local(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_BARRIER && inst->args[0]->op == TWIN_IR_CONST &&
           (inst->args[0]->bits & 1);
}

#endif
