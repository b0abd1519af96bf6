/* Where a program's global and constant variables lie in their one block of memory. */
#ifndef TWIN_EMU_IR_STATICS_H
#define TWIN_EMU_IR_STATICS_H

#include "emu/ir/ir.h"

typedef struct twin_statics {
    uint64_t *offsets; /* by the id of the module's object */
    uint64_t size, align;
} twin_statics;

/* For an arena whose `escape` is set. */
void twin_statics_place(twin_statics *out, twin_arena *arena, const twin_ir_module *module);

/* Writes their initial contents. `address` is that of `bytes`, as the target sees it. */
void twin_statics_fill(const twin_statics *statics, const twin_ir_module *module, uint8_t *bytes,
                       uint64_t address);

/* Takes room for an object from a block of which `*used` bytes are taken, and gives its offset. */
uint64_t twin_object_place(const twin_ir_object *object, uint64_t *used);

#endif
