/* A summary of what each function does, itself or through its calls. */
#ifndef TWIN_EMU_ANALYSIS_TRAITS_H
#define TWIN_EMU_ANALYSIS_TRAITS_H

#include "emu/ir/ir.h"

typedef struct twin_traits {
    uint64_t size;          /* instructions, with every call that lanes would inline inlined */
    uint64_t private_bytes; /* likewise */
    bool grouped; /* has a barrier or a local variable, so it must be part of the kernel's body */
    bool jumps;   /* has a GOTO of its own, or in a function that is `grouped` */
    bool polls;   /* reads shared memory in a way that another work-item is expected to change */
    bool spins;   /* polls in a loop: work-items in lock-step might wait for ever */
    bool signals; /* has an atomic, or a volatile access to shared memory */
    bool swaps;   /* has a compare-and-swap */
    bool writes;  /* has an effect outside private memory, which includes barriers and printf */
    bool loops;
    const twin_ir_site *obstacle_site; /* where it first `jumps` or `spins`; may be NULL */
} twin_traits;

/* The traits of every function of the module, by id. For an arena whose `escape` is set. */
const twin_traits *twin_traits_find(twin_arena *arena, const twin_ir_module *module);

/* Whether lanes leaves a call to this function as a call, made for one work-item at a time. */
bool twin_traits_serial(const twin_traits *traits, const twin_ir_func *func);

#endif
