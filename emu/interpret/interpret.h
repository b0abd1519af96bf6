/* Runs a kernel where nothing can be compiled. It is the virtual machine's bytecode with no checks,
 * on the host's own memory and threads, and gives the bits that plain gives. */
#ifndef TWIN_EMU_INTERPRET_INTERPRET_H
#define TWIN_EMU_INTERPRET_INTERPRET_H

#include "emu/emit/emit.h"
#include "emu/emit/support/abi.h"

/* `code` is run as a compiled kernel's is. It may be copied only as a part of this record. */
typedef struct twin_interpreted {
    tw_code code;
    const struct twin_interpreter_program *program;
} twin_interpreted;

/* `fuses` tells whether plain would be compiled for a processor with a fused multiply-add. The
 * result lives in the arena, whose `escape` is set. */
void twin_interpreted_make(twin_interpreted *out, twin_arena *arena, const twin_emit_input *input,
                           size_t kernel, bool fuses);

#endif
