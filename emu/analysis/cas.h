/* The one analysis of compare-and-swap loops: which plain reads are only guesses that such a loop
 * confirms, and which loops amount to one atomic update.
 *   do { seen = *slot; } while (cmpxchg(slot, seen, seen + x) != seen);
 * It fails closed: whatever it cannot prove stays zero. */
#ifndef TWIN_EMU_ANALYSIS_CAS_H
#define TWIN_EMU_ANALYSIS_CAS_H

#include "emu/analysis/traits.h"

/* How a loop updates its slot, where it does so exactly once and nothing sees the old value. */
typedef enum twin_cas_kind {
    TWIN_CAS_OTHER,
    TWIN_CAS_EXACT, /* in a way that gives the same result in any order of work-items */
    TWIN_CAS_FLOAT_SUM,
    TWIN_CAS_TAKE /* of a sum by two exchanges: the first, which empties the slot */
} twin_cas_kind;

typedef struct twin_cas_facts {
    twin_cas_kind kind; /* of the loop's atomics, and of the reads that feed them */
    bool is_guess;      /* of a plain read: it may race with atomics */
    bool result_used;   /* of any atomic */
    bool on_floats;     /* of a compare-and-swap: it stores the bits of a float */

    /* Of a LOOP that repeats `swap` until it succeeds, and until then touches only the slot. It
     * stores `update`, of `expected` and `operand`. The slot's address and `operand` are computed
     * before the loop. The old value may be used. */
    twin_ir_inst *swap, *expected, *update, *operand;
} twin_cas_facts;

/* The facts of each instruction, by id. The function is in SSA form, or else has labels, and then
 * nothing is proved. For an arena whose `escape` is set. */
const twin_cas_facts *twin_cas_find(twin_arena *arena, const twin_ir_func *func,
                                    const twin_traits *traits);

#endif
