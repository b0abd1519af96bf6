/* C's rules for objects: their types, alignment, lifetimes and `restrict`, and the CHECKs that the
 * lowering leaves. The assembler puts a CHECK before an access only where a hazard calls for it. */
#ifndef TWIN_EMU_SANITIZE_OBJECTS_H
#define TWIN_EMU_SANITIZE_OBJECTS_H

#include "emu/sanitize/findings.h"

/* An access through one of several parameters that share memory. */
typedef struct twin_param_use {
    uint32_t site;  /* 1 more than its number, or 0 for none */
    uint32_t param; /* its index */
} twin_param_use;

/* Of one memory. Each table is NULL until it is needed. */
typedef struct twin_object_shadow {
    uint32_t *types;      /* for each two bytes: 1 more than the store that gave their type, or 0 */
    twin_param_use *uses; /* for each byte: its last write or, if it has none, its first read */
    twin_param_use image_uses[2]; /* the first read of any texel, and the first write */
} twin_object_shadow;

typedef struct twin_object_checker {
    twin_machine *m;
    twin_fault_list *faults;
    twin_object_shadow *shared; /* of the vm's memories, for all machines */
    twin_object_shadow *own;    /* of the machine's own */
    uint32_t
        *deaths; /* by the first byte of a private variable: 1 more than the CHECK at its end */
} twin_object_checker;

/* objects.c. The first is for the machine's `start` hook. */
void twin_objects_start(twin_object_checker *out, twin_machine *m, twin_object_shadow *shared,
                        twin_fault_list *faults);
void twin_objects_release(twin_object_checker *c);
void twin_object_shadows_clear(twin_object_shadow *shadows, size_t count);

/* For the CHECK before an access. */
void twin_objects_access(twin_object_checker *c, const twin_item *item, const twin_op *op);

/* aliasing.c: effective types, and parameters that share memory. */
void twin_aliasing_check_type(twin_object_checker *c, const twin_item *item, const twin_op *op,
                              const twin_location *where);
void twin_aliasing_check_params(twin_object_checker *c, const twin_item *item, const twin_op *op,
                                const twin_location *where);

/* rules.c: any CHECK. The second gives the lanes of a batch for which the first must be called. */
void twin_rules_check(twin_object_checker *c, const twin_item *item, const twin_op *op);
uint64_t twin_rules_doubt(const struct twin_vm_batch *batch, const twin_op *op, uint64_t lanes);

#endif
