/* Abstract values, for proofs about loops: a set of values that share their low bits, and lie in a
 * signed interval. */
#ifndef TWIN_EMU_SANITIZE_ABSTRACT_H
#define TWIN_EMU_SANITIZE_ABSTRACT_H

#include "emu/vm/machine.h"

typedef struct twin_abstract {
    uint64_t bits, known; /* `known` masks some low bits, or all 64 for one exact value */
    int64_t low, high;    /* unless it is exact */
    unsigned shift;       /* 64 less the width at which the interval holds */
} twin_abstract;

static inline twin_abstract twin_abstract_exact(uint64_t bits, unsigned shift)
{
    return (twin_abstract){.bits = bits, .known = UINT64_MAX, .shift = shift};
}

static inline twin_abstract twin_abstract_any(unsigned shift)
{
    return (twin_abstract){.low = INT64_MIN >> shift, .high = INT64_MAX >> shift, .shift = shift};
}

static inline bool twin_abstract_is_exact(const twin_abstract *value)
{
    return value->known == UINT64_MAX;
}

/* Makes `into` hold `other` too, and says whether it grew. With `widens`, an end of the interval
 * that moves goes as far as it can, so that repeated joins end. */
bool twin_abstract_join(twin_abstract *into, const twin_abstract *other, bool widens);

/* The result of an operation of values.def. It leaves out what a signed overflow gives, since that
 * is a fault as soon as it decides a branch. */
twin_abstract twin_abstract_value(const twin_machine *m, const twin_item *item, const twin_op *op,
                                  const twin_abstract *regs);

/* What a branch compares with its `sense`. */
twin_abstract twin_abstract_test(const twin_op *op, const twin_abstract *regs);

#endif
