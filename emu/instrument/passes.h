/* The passes that instrument a kernel, in the order in which instrument.c runs them. Each takes a
 * function in SSA form with no calls, in an arena whose `escape` is set.
 *
 * They add ASSERTs that fail wherever emu/sanitize could have anything to say, be it only a
 * warning. One may also fail in a clean launch, which costs time and nothing else. So what a pass
 * does not model becomes an ASSERT that always fails. */
#ifndef TWIN_EMU_INSTRUMENT_PASSES_H
#define TWIN_EMU_INSTRUMENT_PASSES_H

#include "emu/instrument/instrument.h"
#include "emu/passes/passes.h"
#include "emu/passes/rewrite.h"

/* values.c: asserts that no unset or undefined value is used, and the CHECKs on integers. */
void twin_instrument_values(twin_arena *arena, twin_ir_func *func);

/* pointers.c: makes every address a root plus an I32 that has not wrapped, and asserts alignment,
 * lifetimes and the CHECKs on pointers. A root is a PARAM, an ADDR, or the IMAGE_DATA of a PARAM.
 */
void twin_instrument_pointers(twin_arena *arena, twin_ir_func *func, const twin_vm *vm);

/* privates.c: asserts that private memory is set where it is read. */
void twin_instrument_privates(twin_arena *arena, twin_ir_func *func);

/* accesses.c, after simplifying: asserts bounds, and that shared memory is set and free of races.
 */
void twin_instrument_accesses(twin_instrumented *out, twin_arena *arena, twin_ir_func *func);

/* barriers.c: asserts that a group's work-items come to each barrier together. */
void twin_instrument_barriers(twin_instrumented *out, twin_arena *arena, twin_ir_func *func);

/* ends.c, in place of all but pointers.c: carries the ends of an interval beside each float. */
void twin_instrument_ends(twin_instrumented *out, twin_arena *arena, twin_ir_func *func);

/* permissions.c: whether an access is sure to suit the flags, the constness and the type of what it
 * reaches. `types` starts zeroed, and has an entry for each of the vm's regions and then for each
 * of the function's private objects. */
bool twin_access_is_permitted(const twin_vm *vm, const twin_ir_inst *access,
                              const twin_ir_inst *root, twin_ir_lvalue *types);

/* build.c: what the passes build with. A condition may be NULL, which stands for true. */

twin_ir_inst *twin_build_both(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y);
twin_ir_inst *twin_build_either(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y);
twin_ir_inst *twin_build_test(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x, twin_ir_inst *y);
twin_ir_inst *twin_build_test_const(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x,
                                    uint64_t bits);
void twin_build_assert(twin_ir_builder *b, twin_ir_inst *condition);

/* Asserts what is false, and gives a value of the type to go on with; NULL for VOID. */
twin_ir_inst *twin_build_abandon(twin_ir_builder *b, twin_ir_type type);

/* Whether an ADD, SUB, MUL or NEG is exact on signed operands. */
twin_ir_inst *twin_build_no_overflow(twin_ir_builder *b, twin_ir_inst *operation);

/* Whether an I32 is a multiple of a power of two. */
twin_ir_inst *twin_build_is_multiple(twin_ir_builder *b, twin_ir_inst *offset, uint64_t power);

/* A work-item function with a constant dimension, as an I32. */
twin_ir_inst *twin_build_query(twin_ir_builder *b, twin_ir_op op, uint32_t dimension);

/* The work-item's word in a TWIN_TABLE_OWNERS. */
twin_ir_inst *twin_build_owner(twin_ir_builder *b, const twin_vm *vm);

/* A LOAD or, given a `value`, a STORE of the I32 at `offset` bytes from `root`. */
twin_ir_inst *twin_build_word_access(twin_ir_builder *b, twin_ir_inst *root, twin_ir_inst *offset,
                                     twin_space space, twin_ir_inst *value);

/* An address that pointers.c has made, in its parts. `base` is NULL where it would be 0. */
typedef struct twin_address {
    twin_ir_inst *root, *base;
    int64_t displacement;
} twin_address;

twin_address twin_address_of(const twin_ir_inst *access);

/* The I32 `base + displacement`, plus `more`. */
twin_ir_inst *twin_build_offset(twin_ir_builder *b, twin_address address, int64_t more);

/* Whether it is a LOAD, a STORE or an atomic; and how many bytes it touches. */
bool twin_inst_touches_memory(const twin_ir_inst *inst);
unsigned twin_touched_bytes(const twin_ir_inst *access);

/* The region that a root points to; NULL for a private object. */
const twin_vm_region *twin_root_region(const twin_vm *vm, const twin_ir_inst *root);

/* Gives the kernel one more parameter. */
twin_ir_inst *twin_build_param(twin_instrumented *out, twin_ir_builder *b, twin_added_param param);

#endif
