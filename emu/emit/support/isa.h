/* Which of the instruction sets that twins are compiled for an x86-64 processor has. */
#ifndef TW_ISA_H
#define TW_ISA_H

#include "abi.h"

#ifdef __x86_64__
/* 0 for the baseline, 1 for AVX2 and 2 for AVX-512. */
TW_INLINE u32 tw_isa_best(void)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        return 0;
    }
    return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd")
               ? 2
               : 1;
}
#endif

/* Whether every group has just this size. */
TW_INLINE b1 tw_groups_are(const tw_launch *launch, u32 x, u32 y, u32 z)
{
    return launch->local[0] == x && launch->local[1] == y && launch->local[2] == z &&
           (launch->global[0] % x | launch->global[1] % y | launch->global[2] % z) == 0;
}

/* Whether every group's width and height are multiples of these. */
TW_INLINE b1 tw_groups_divide(const tw_launch *launch, u32 width, u32 height)
{
    return (launch->local[0] | launch->global[0]) % width == 0 &&
           (launch->local[1] | launch->global[1]) % height == 0;
}

#endif
