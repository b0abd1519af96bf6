/* The floating-point mode that kernels run in. */
#ifndef TW_FLOAT_MODE_H
#define TW_FLOAT_MODE_H

#include "abi.h"

/* Rounding to nearest with subnormals kept and no traps, whatever the application has set. */
#if defined(__x86_64__)
#define TW_FLOAT_MODE 0x1f80u
TW_INLINE u32 tw_float_mode_swap(u32 mode)
{
    u32 old = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode);
    return old;
}
#elif defined(__aarch64__)
#define TW_FLOAT_MODE 0u
TW_INLINE u32 tw_float_mode_swap(u32 mode)
{
    u64 old;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(old) : "r"((u64)mode));
    return (u32)old;
}
#else
#error "cltwin runs on x86-64 and AArch64"
#endif

#endif
