/* What the parts that turn IR into twin_bytecode share. */
#ifndef TWIN_EMU_VM_ASSEMBLER_H
#define TWIN_EMU_VM_ASSEMBLER_H

#include "core/map.h"
#include "emu/analysis/liveness.h"
#include "emu/vm/bytecode.h"

/* A function that has been assembled. */
typedef struct twin_assembled_function {
    uint32_t start, return_address; /* its first operation, and the register that it returns by */
    uint32_t length;
    uint32_t *params, *results;
    twin_fork stores; /* all that it may store */
} twin_assembled_function;

/* The state for the whole program. */
typedef struct twin_assembler {
    twin_arena *arena;
    twin_bytecode *code;
    twin_bytecode_options options;
    const twin_ir_module *module;
    const twin_ir_func *entry;
    const twin_traits *traits;
    size_t first_object_region;
    twin_assembled_function **routines; /* by function id */
    twin_map constants;
    bool yields_always; /* in lock-step with fences, which order accesses that are not volatile */
} twin_assembler;

/* One function's registers. They are given out in the order of its text, and used again. */
typedef struct twin_registers {
    twin_assembler *as;
    twin_liveness live;
    uint32_t *of_value, *of_var; /* 0 until there is one */
    uint32_t *next_set;          /* by the id of a GET: the position of the next SET, or 0 */
    struct twin_lease **ending;  /* by position */
    struct twin_lease *free;
    uint32_t released; /* the position up to which leases have ended */
} twin_registers;

void twin_registers_start(twin_registers *r, twin_assembler *as, const twin_ir_func *func);

/* A register that is never used for anything else. */
uint32_t twin_register_fixed(twin_assembler *as);
uint32_t twin_register_constant(twin_assembler *as, uint64_t bits);

uint32_t twin_register_of(twin_registers *r, const twin_ir_inst *value);
uint32_t twin_register_of_var(twin_registers *r, const twin_ir_var *var);

/* Gives an instruction's value a register, which may be that of an operand. */
uint32_t twin_register_define(twin_registers *r, const twin_ir_inst *value);

/* Lets a GET stand for its variable, if that does not change while the value is needed. */
bool twin_register_share(twin_registers *r, const twin_ir_inst *get);

/* By the id of each IF: the construct at whose end its two paths have joined: its post-dominator.
 */
const twin_ir_inst **twin_forks_find(twin_arena *arena, const twin_ir_func *func);

/* Adds the stores in a construct or, if that is NULL, in the function. */
void twin_fork_add_stores(twin_fork *paths, const twin_assembler *as, const twin_ir_func *func,
                          const twin_ir_inst *construct);

/* Lists the variables that a construct leaves changed. Their registers are given out already. */
void twin_fork_add_changes(twin_fork *paths, twin_registers *r, const twin_ir_inst *construct);

#endif
