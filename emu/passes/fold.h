/* The simplest form of a pure instruction. */
#ifndef TWIN_EMU_PASSES_FOLD_H
#define TWIN_EMU_PASSES_FOLD_H

#include "core/map.h"
#include "emu/ir/ir.h"

/* A block in which values can be shared until it is closed. */
typedef struct twin_fold_scope {
    bool closed;
} twin_fold_scope;

typedef struct twin_folder {
    twin_ir_builder *b;
    twin_fold_scope *scope; /* of the builder's block */
    twin_map known;
    int depth; /* of rules that make instructions for rules */
} twin_folder;

/* A value equal to `inst`, which stands in no block and is only read. What that needs is appended.
 */
twin_ir_inst *twin_fold(twin_folder *f, const twin_ir_inst *inst);

/* The same for an instruction given by its parts. Operands that it does not have are NULL. */
twin_ir_inst *twin_fold_make(twin_folder *f, twin_ir_op op, twin_ir_type type, twin_ir_inst *a,
                             twin_ir_inst *b, twin_ir_inst *c);

/* Equal constants are one instruction. */
twin_ir_inst *twin_fold_const(twin_folder *f, twin_ir_type type, uint64_t bits);

/* The rules. Each gives a simpler value, or NULL. */
twin_ir_inst *twin_fold_ranges(twin_folder *f, const twin_ir_inst *inst);
twin_ir_inst *twin_fold_algebra(twin_folder *f, const twin_ir_inst *inst);
twin_ir_inst *twin_fold_widths(twin_folder *f, const twin_ir_inst *inst);

#endif
