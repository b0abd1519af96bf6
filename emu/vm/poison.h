/* Poison, as in LLVM: a value that OpenCL does not define carries why, and the operation that made
 * it. It is a fault only once it reaches an output, a branch or an address. */
#ifndef TWIN_EMU_VM_POISON_H
#define TWIN_EMU_VM_POISON_H

#include "emu/vm/bytecode.h"

/* Where two meet, the later one here prevails. */
typedef enum twin_poison_kind {
    TWIN_POISON_DEVICES_CHOICE = 1,
    TWIN_POISON_OVERFLOW,
    TWIN_POISON_UNDEFINED,
    TWIN_POISON_UNSET_INPUT, /* just as it was read from a buffer's unset bytes: it may be copied */
    TWIN_POISON_UNSET
} twin_poison_kind;

#define TWIN_POISON(kind, at) ((uint32_t)(kind)*TWIN_MOST_OPS + (uint32_t)(at))

typedef struct twin_register {
    uint64_t bits;
    uint64_t poison; /* 0, or a TWIN_POISON(); its upper half tells which bits are set even so */
} twin_register;

static inline uint32_t twin_poison_origin(uint64_t poison)
{
    return (uint32_t)poison;
}

static inline twin_poison_kind twin_poison_kind_of(uint64_t poison)
{
    return (twin_poison_kind)(twin_poison_origin(poison) / TWIN_MOST_OPS);
}

/* The poison of what is computed from a value that has this one. */
static inline uint64_t twin_poison_used(uint64_t poison)
{
    return twin_poison_kind_of(poison) == TWIN_POISON_UNSET_INPUT
               ? TWIN_POISON(TWIN_POISON_UNSET, poison % TWIN_MOST_OPS)
               : twin_poison_origin(poison);
}

/* The poison of an operation's result, given that of its operands taken whole. */
uint64_t twin_poison_result(const twin_op *op, uint64_t poison, twin_register a, twin_register b);

/* The poison of a value of `size` bytes that has `origin` in all but the bits that are `set`. */
uint64_t twin_poison_make(uint32_t origin, uint64_t set, unsigned size);
uint64_t twin_poison_bits_set(uint64_t poison, unsigned size);

#endif
