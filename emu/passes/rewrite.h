/* What passes share: rebuilding a function in order, and copying instructions. */
#ifndef TWIN_EMU_PASSES_REWRITE_H
#define TWIN_EMU_PASSES_REWRITE_H

#include "emu/analysis/aliasing.h"
#include "emu/analysis/traits.h"
#include "emu/ir/query.h"

/* The first member of a pass's own state. */
typedef struct twin_ir_rewriter twin_ir_rewriter;

/* Gets each old instruction, detached, with its operands replaced already and the builder at its
 * place. It appends what is to stand there, and returns the value to use instead, or NULL. */
typedef twin_ir_inst *twin_rewrite_rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst);

struct twin_ir_rewriter {
    twin_ir_builder b;
    twin_rewrite_rule *rule;
    twin_ir_inst **replaced; /* by id */
    uint32_t old_count;      /* ids from here on are of new instructions */
};

/* Applies the rule to a whole function, and then calls twin_pass_verify(). */
void twin_rewrite(twin_ir_rewriter *rewriter, twin_arena *arena, twin_ir_func *func,
                  twin_rewrite_rule *rule, const char *pass);

/* In a build with CLTWIN_VERIFY_IR, leaves with an error that names the pass if the IR is broken.
 */
void twin_pass_verify(twin_arena *arena, const twin_ir_func *func, const char *pass);

/* Appends the instruction as it is, and rewrites the blocks in it. Returns NULL. */
twin_ir_inst *twin_rewrite_keep(twin_ir_rewriter *rewriter, twin_ir_inst *inst);

/* Rewrites a block in place. */
void twin_rewrite_block(twin_ir_rewriter *rewriter, twin_ir_block *block);

/* Rewrites a block's instructions into the builder's block, up to where that ends in a BREAK. */
void twin_rewrite_splice(twin_ir_rewriter *rewriter, twin_ir_block block);

/* What stands for a value by now: itself, or what the rule gave for it. */
twin_ir_inst *twin_rewrite_current(const twin_ir_rewriter *rewriter, twin_ir_inst *value);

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

/* copy_module.c. Calls are inlined where `inlined` has the callee as `grouped`. A module's copies
 * call each other. */
twin_ir_func *twin_ir_func_copy(twin_arena *arena, const twin_ir_func *func,
                                const twin_traits *inlined);
twin_ir_module *twin_ir_module_copy(twin_arena *arena, const twin_ir_module *module,
                                    const twin_traits *inlined);

/* Makes each call go to the function that `callees` has at its callee's id. */
void twin_ir_redirect_calls(twin_ir_func *func, twin_ir_func **callees);

#endif
