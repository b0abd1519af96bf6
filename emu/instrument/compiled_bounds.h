/* Bounds for a large launch, which suffice to judge given results. Compiled code bounds every
 * value, in a way that can only acquit: see ends.h. The interpreter then bounds just the groups
 * that wrote a value which is not acquitted. */
#ifndef TWIN_EMU_INSTRUMENT_COMPILED_BOUNDS_H
#define TWIN_EMU_INSTRUMENT_COMPILED_BOUNDS_H

#include "emu/bounds/bounds.h"

/* Set the first three members, and zero the rest. */
typedef struct twin_compiled_bounds {
    const twin_module *module;
    uint8_t *const *left_unset; /* as in twin_compiled_checks */
    uint64_t group_operations;  /* about what one group takes */

    struct twin_owner_table *owners; /* by memory; NULL until the compiled code has run */
    uint8_t *was_interpreted;        /* by group */
    bool has_sole_writers; /* on no device can a group write where another does on the twin */
} twin_compiled_bounds;

/* `bounds` starts as twin_bounds_run() takes it, of a clean launch, and may be given again with
 * other results. `actual` has those for each of the launch's memories. After a failure both records
 * are to be released, and only the whole launch's bounds can judge. */
twin_status twin_compiled_bounds_run(twin_compiled_bounds *compiled, twin_bounds *bounds,
                                     const void *const *actual, twin_vm_limits limits);

/* As twin_inspection_writers(), after a run that succeeded. */
void twin_compiled_bounds_writers(const twin_compiled_bounds *compiled, const twin_vm *vm,
                                  const uint8_t *const *marks, uint8_t *writes);
void twin_compiled_bounds_release(twin_compiled_bounds *compiled, const twin_vm *vm);

#endif
