/* Links the typed trees of a program's units, and turns what their kernels reach into IR. */
#ifndef TWIN_EMU_LOWER_LOWER_H
#define TWIN_EMU_LOWER_LOWER_H

#include "core/profile.h"
#include "emu/front/ast.h"
#include "emu/front/diag.h"
#include "emu/front/options.h"
#include "emu/ir/ir.h"

/* A program past either of these is refused. */
enum {
    TWIN_MAX_CALL_DEPTH = 256, /* functions that call each other, the built-in ones included */
    TWIN_MAX_IR_DEPTH = 4096   /* blocks inside each other, in the IR of one function */
};

typedef struct twin_parsed_unit {
    const twin_unit *tree;
    twin_build_options options;
    twin_diag diag;
} twin_parsed_unit;

/* The kernels are those of each unit in turn. The IR is allocated in `arena`, which must be that of
 * the trees, and an error leaves through its `escape`. Needs the stack of twin_os_call_deep(). */
twin_ir_module *twin_lower_program(twin_arena *arena, twin_parsed_unit *units, size_t unit_count,
                                   const twin_profile *target);

#endif
