/* What passes share: rebuilding a function in order, and copying instructions. */
#ifndef TWIN_EMU_PASSES_REWRITE_H
#define TWIN_EMU_PASSES_REWRITE_H

#include "emu/ir/ir.h"

/* The first member of a pass's own state. */
typedef struct twin_rewriter twin_rewriter;

/* Gets each old instruction, detached, with its operands replaced already and the builder at its
 * place. It appends what is to stand there, and returns the value to use instead, or NULL. */
typedef twin_ir_inst *twin_rewrite_rule(twin_rewriter *rewriter, twin_ir_inst *inst);

struct twin_rewriter {
    twin_ir_builder b;
    twin_rewrite_rule *rule;
    twin_ir_inst **replaced; /* by id */
    uint32_t old_count;      /* ids from here on are of new instructions */
};

void twin_rewrite(twin_rewriter *rewriter, twin_arena *arena, twin_ir_func *func,
                  twin_rewrite_rule *rule);

/* Appends the instruction as it is, and rewrites the blocks in it. Returns NULL. */
twin_ir_inst *twin_rewrite_keep(twin_rewriter *rewriter, twin_ir_inst *inst);

/* Rewrites a block in place. */
void twin_rewrite_block(twin_rewriter *rewriter, twin_ir_block *block);

/* Rewrites a block's instructions into the builder's block, up to where that ends in a BREAK. */
void twin_rewrite_splice(twin_rewriter *rewriter, twin_ir_block block);

/* What stands for a value by now: itself, or what the rule gave for it. */
twin_ir_inst *twin_rewrite_current(const twin_rewriter *rewriter, twin_ir_inst *value);

bool twin_block_breaks(const twin_ir_block *block);   /* its last instruction is a BREAK */
uint32_t twin_block_size(const twin_ir_block *block); /* instructions, nested ones too */
bool twin_block_has(const twin_ir_block *block, twin_ir_op op); /* at any depth */

/* Moves all of `from` to the end of `to`. */
void twin_block_move(twin_ir_block *to, twin_ir_block *from);

/* Appends a copy of an instruction, with its old operands and with empty blocks. */
twin_ir_inst *twin_inst_copy(twin_ir_builder *b, const twin_ir_inst *inst);

/* Remembers the latest copy of each instruction that the function had when it was made. */
typedef struct twin_copier {
    twin_ir_inst **copies; /* by id */
    uint32_t count;
} twin_copier;

twin_copier twin_copier_make(twin_arena *arena, const twin_ir_func *func);

/* Appends a copy of a block but for `omitted`, which may be NULL. Copies use each other. */
void twin_block_copy(twin_copier *copier, twin_ir_builder b, const twin_ir_block *block,
                     const twin_ir_inst *omitted);

/* Whether `get` reads a variable to which each turn of the promoted loop adds a constant. */
bool twin_loop_step(const twin_ir_inst *loop, const twin_ir_inst *get, int64_t *step);

/* Appends the conversion `op`, unless the value has the type already. */
twin_ir_inst *twin_inst_convert(twin_ir_builder *b, twin_ir_op op, twin_ir_type type,
                                twin_ir_inst *value);

/* The value under any BITCAST. */
twin_ir_inst *twin_inst_uncast(const twin_ir_inst *value);

bool twin_inst_is_shared_volatile(const twin_ir_inst *inst);

/* Whether it reads shared memory in a way that another work-item is expected to change. */
bool twin_inst_polls(const twin_ir_inst *inst);

/* Whether computing it needlessly costs less than a branch. */
bool twin_inst_is_cheap(const twin_ir_inst *inst);

/* The pointer under any PTRADD. */
twin_ir_inst *twin_inst_root(twin_ir_inst *pointer);

/* The ADDR of the private object that a pointer is an offset from, or NULL. */
twin_ir_inst *twin_inst_private(twin_ir_inst *pointer);

/* The ADDR that a pointer is a constant I32 offset from, or NULL. A negative offset is large. */
const twin_ir_inst *twin_inst_fixed_address(const twin_ir_inst *pointer, uint64_t *offset);

/* An access is a LOAD or a STORE. */
bool twin_inst_is_access(const twin_ir_inst *inst);
twin_ir_type twin_access_type(const twin_ir_inst *access);
unsigned twin_access_size(const twin_ir_inst *access);

/* False only if the two cannot touch the same byte, in any work-items. */
bool twin_accesses_may_meet(const twin_ir_inst *a, const twin_ir_inst *b);

#endif
