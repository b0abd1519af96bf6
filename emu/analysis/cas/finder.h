/* What the parts of the analysis of compare-and-swap loops share. */
#ifndef TWIN_EMU_ANALYSIS_CAS_FINDER_H
#define TWIN_EMU_ANALYSIS_CAS_FINDER_H

#include "emu/analysis/cas.h"
#include "emu/analysis/liveness.h"
#include "emu/ir/query.h"

typedef struct twin_cas_site {
    twin_ir_inst *swap;
    twin_ir_inst *expected;   /* under twin_cas_resolve() */
    const twin_ir_inst *loop; /* the innermost round it, or NULL */
    bool retries;             /* a failure never leaves the loop */
    bool ends_late;           /* a success only sets a flag, which the next iteration tests */
} twin_cas_site;

typedef struct twin_cas_finder {
    twin_arena *arena;
    const twin_ir_func *func;
    const twin_traits *traits;
    twin_liveness live;
    twin_cas_site *sites;
    size_t site_count;
    /* The SETs of a phi, from the last to the first. Those of one construct's phis pair up. */
    const twin_ir_inst **last_set; /* by variable */

    /* By id. */
    const twin_ir_inst **previous_set;
    const twin_cas_site **confirmed_by; /* it is reached only after that swap has succeeded */
    bool *varies;                       /* in a swap's loop: it can differ between attempts */
    twin_cas_facts *facts;
} twin_cas_finder;

/* The value under any casts, and under `a == b ? a : b`, which C11's swap leaves behind. */
twin_ir_inst *twin_cas_resolve(const twin_ir_inst *value);

/* Whether `inst` compares what the swap found with what it expected. */
bool twin_cas_is_outcome(const twin_cas_site *site, const twin_ir_inst *inst);

/* Whether `inst` is a read, or a compare-and-swap, of the same slot as the site's. */
bool twin_cas_shares_slot(const twin_cas_site *site, const twin_ir_inst *inst);

/* Whether `inst` does more than compute a value, branch or set a variable. */
bool twin_cas_has_effect(const twin_cas_finder *f, const twin_ir_inst *inst);

/* Whether `inst` is `construct` or lies inside it. `construct` may be NULL. */
bool twin_cas_is_within(const twin_cas_finder *f, const twin_ir_inst *inst,
                        const twin_ir_inst *construct);

/* loops.c: fills in `retries`, `confirmed_by`, `varies`, and the facts of each swap and loop. */
void twin_cas_find_loops(twin_cas_finder *f);

/* guesses.c: fills in the facts of the reads. It comes second. */
void twin_cas_find_guesses(twin_cas_finder *f);

/* exchanges.c: fills in the facts of a loop's body, if it is a sum by two exchanges. */
void twin_cas_find_exchanges(twin_cas_facts *facts, const twin_ir_block *body);

#endif
