/* What the parts of the interpreter share. */
#ifndef TWIN_EMU_INTERPRET_PROGRAM_H
#define TWIN_EMU_INTERPRET_PROGRAM_H

#include "emu/emit/support/group.h"
#include "emu/vm/bytecode.h"

/* A register, of which the unused bits are 0. A pointer is the host's address. */
typedef struct twin_word {
    uint64_t bits;
} twin_word;

/* All that a work-item keeps. Its private variables follow the registers. */
typedef struct twin_frame {
    u32 at; /* as in tw_take_turns() */
    twin_word regs[];
} twin_frame;

/* A kernel's code, and where its variables lie. */
typedef struct twin_interpreter_program {
    twin_bytecode code;
    const twin_signature *signature;
    const uint64_t *offsets; /* of each of the code's addresses, within its address space */
    uint64_t frame_bytes;
    bool sub_groups_wait;
} twin_interpreter_program;

/* Runs a work-item from the point `at` to the next barrier or its end, as a tw_step does. */
u32 twin_interpreter_step(const twin_interpreter_program *program, const tw_item *item,
                          twin_word *r, u32 at);

/* The operations that depend on more than their operands. */
uint64_t twin_interpreter_query(const tw_item *item, const twin_op *op, const twin_word *r);

/* Gives the old value. */
uint64_t twin_interpreter_atomic(const twin_op *op, const twin_word *r);

static inline ptr twin_word_pointer(uint64_t bits)
{
    return (ptr)bits; /* NOLINT(performance-no-int-to-ptr): registers hold addresses */
}

#endif
