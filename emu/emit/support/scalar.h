/* OpenCL C's operations on one value, where C's own differ or are missing. Integers are kept
 * unsigned, so that they wrap. */
#ifndef TW_SCALAR_H
#define TW_SCALAR_H

#include "half.h"

/* A kernel's memory has no declared type, and a misaligned access must not crash us. */
#define TW_ANY __attribute__((may_alias, aligned(1)))
typedef u8 any_u8 TW_ANY;
typedef u16 any_u16 TW_ANY;
typedef u32 any_u32 TW_ANY;
typedef u64 any_u64 TW_ANY;
typedef f16 any_f16 TW_ANY;
typedef f32 any_f32 TW_ANY;
typedef f64 any_f64 TW_ANY;
#define tw_at(type, address) (*(any_##type *)(address))
#define tw_volatile_at(type, address) (*(volatile any_##type *)(address))

/* NOLINTBEGIN(bugprone-macro-parentheses): these macros take types. */
#define TW_INTEGER_OPERATIONS(bits, u, i, wide_u, wide_i)                                          \
    TW_INLINE i tw_divisor_##u(u a, u b)                                                           \
    {                                                                                              \
        return b == 0 || (b == (u)-1 && a == (u)1 << (bits - 1)) ? 1 : (i)b;                       \
    }                                                                                              \
    TW_INLINE u tw_sdiv_##u(u a, u b)                                                              \
    {                                                                                              \
        return (u)((i)a / tw_divisor_##u(a, b));                                                   \
    }                                                                                              \
    TW_INLINE u tw_srem_##u(u a, u b)                                                              \
    {                                                                                              \
        return (u)((i)a % tw_divisor_##u(a, b));                                                   \
    }                                                                                              \
    TW_INLINE u tw_udiv_##u(u a, u b)                                                              \
    {                                                                                              \
        return (u)(a / (b ? b : 1));                                                               \
    }                                                                                              \
    TW_INLINE u tw_urem_##u(u a, u b)                                                              \
    {                                                                                              \
        return (u)(a % (b ? b : 1));                                                               \
    }                                                                                              \
    TW_INLINE u tw_rotl_##u(u a, u b)                                                              \
    {                                                                                              \
        return (u)(a << (b & (bits - 1)) | a >> (-b & (bits - 1)));                                \
    }                                                                                              \
    TW_INLINE u tw_smulhi_##u(u a, u b)                                                            \
    {                                                                                              \
        return (u)((wide_i)(i)a * (i)b >> bits);                                                   \
    }                                                                                              \
    TW_INLINE u tw_umulhi_##u(u a, u b)                                                            \
    {                                                                                              \
        return (u)((wide_u)a * b >> bits);                                                         \
    }                                                                                              \
    TW_INLINE u tw_clz_##u(u a)                                                                    \
    {                                                                                              \
        return a ? (u)(__builtin_clzll(a) - (64 - bits)) : bits;                                   \
    }                                                                                              \
    TW_INLINE u tw_ctz_##u(u a)                                                                    \
    {                                                                                              \
        return a ? (u)__builtin_ctzll(a) : bits;                                                   \
    }

TW_INTEGER_OPERATIONS(8, u8, i8, u32, i32)
TW_INTEGER_OPERATIONS(16, u16, i16, u32, i32)
TW_INTEGER_OPERATIONS(32, u32, i32, u64, i64)
TW_INTEGER_OPERATIONS(64, u64, i64, unsigned __int128, __int128)

/* `first` where `test`, which reads `a` and `b`, holds of the two as `type`; else `second`. */
#define tw_pick(type, first, second, test)                                                         \
    ({                                                                                             \
        const type pair[2] = {first, second}, a = pair[0], b = pair[1];                            \
        (test) ? a : b;                                                                            \
    })

/* Saturates, and makes 0 of a NaN. `low` and `beyond` are powers of two or 0, and so exact. */
#define tw_saturate(type, from, value, low, beyond)                                                \
    ({                                                                                             \
        const from given[1] = {value}, x = given[0];                                               \
        x >= (from)(beyond) ? (type) ~(type)(low)                                                  \
        : x > (from)(low)   ? (type)x                                                              \
        : x == x            ? (type)(low)                                                          \
                            : (type)0;                                                                        \
    })

/* Both are allowed; the fused one is what devices do, but is very slow in software. */
#ifndef TW_HAS_FMA
#if defined(__FMA__) || defined(__aarch64__)
#define TW_HAS_FMA 1
#else
#define TW_HAS_FMA 0
#endif
#endif
#if TW_HAS_FMA
#define tw_fmuladd_f32 __builtin_fmaf
#define tw_fmuladd_f64 __builtin_fma
#else
#define tw_fmuladd_f32(x, y, z) ((x) * (y) + (z))
#define tw_fmuladd_f64 tw_fmuladd_f32
#endif

/* A compare-and-swap that may fail for no reason. If it fails, `*seen` becomes what is there. */
#define tw_replace(slot, seen, wanted)                                                             \
    __atomic_compare_exchange(slot, seen, wanted, 1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)

/* Atomics that the processor lacks, and all those on local memory, which one thread owns.
 * `result` reads `old` and `value`. Both give the old value. */
#define tw_update_shared(type, address, operand, result)                                           \
    ({                                                                                             \
        type *slot = (type *)(address), value = operand, old = *(volatile type *)slot, wanted;     \
        do {                                                                                       \
            wanted = result;                                                                       \
        } while (!tw_replace(slot, &old, &wanted));                                                \
        old;                                                                                       \
    })
#define tw_update_local(type, address, operand, result)                                            \
    ({                                                                                             \
        const ptr slot = address;                                                                  \
        const type value = operand, old = tw_at(type, slot);                                       \
        tw_at(type, slot) = result;                                                                \
        old;                                                                                       \
    })
/* One thread runs a group, so only global memory needs a real fence. */
TW_INLINE void tw_fence(u32 flags)
{
    if (flags & ~1u) {
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    }
}

#define tw_atomic_load(type, address)                                                              \
    ({                                                                                             \
        type old;                                                                                  \
        __atomic_load((type *)(address), &old, __ATOMIC_SEQ_CST);                                  \
        old;                                                                                       \
    })
#define tw_atomic_cmpxchg(type, address, expected, wanted)                                         \
    __sync_val_compare_and_swap((type *)(address), expected, wanted)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
