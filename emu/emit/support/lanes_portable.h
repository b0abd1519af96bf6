/* The primitives of lanes for any processor and compiler. A mask has all or no bits of each lane.
 */
#ifndef TW_PRIMITIVES_H
#define TW_PRIMITIVES_H

#include "vectors.h"

#if defined(__aarch64__)
#define TW_SLEEF_VECTOR advsimd
#elif TW_LANES == 16
#define TW_SLEEF_VECTOR avx512f
#elif TW_HAS_FMA
#define TW_SLEEF_VECTOR avx2128
#else
#define TW_SLEEF_VECTOR sse2
#endif

#define TW_FOR_LANES(count) for (int lane = 0; lane < (count); lane++)

typedef vi32 vmask;
#define tw_mask(ints) ((vmask)(ints))
#define tw_mask_ints(mask) ((vu32)(mask))
#define tw_select(mask, a, b) tw_blend(vu32, vi32, mask, a, b)
#define tw_test(type, name, a, op, b) ((vmask)((type)(a)op(type)(b)))

TW_INLINE u32 tw_bits(vmask mask)
{
#if defined(__SSE__) && TW_LANES == 4
    return (u32)__builtin_ia32_movmskps((vf32)mask);
#else
    u32 bits = 0;
    TW_FOR_LANES(TW_LANES)
    {
        bits |= (u32)mask[lane] & 1u << lane;
    }
    return bits;
#endif
}

TW_INLINE vu32 tw_gather_u32(ptr base, vu32 offsets, vmask mask)
{
    vu32 value = {0};
    TW_FOR_LANES(TW_LANES)
    {
        value[lane] = mask[lane] ? tw_at(u32, base + (i32)offsets[lane]) : 0;
    }
    return value;
}

TW_INLINE vu32 tw_load_some(ptr address, vmask mask)
{
    return tw_bits(mask) == (1u << TW_LANES) - 1 ? tw_load_u32(address)
                                                 : tw_gather_u32(address, 4 * TW_IOTA, mask);
}

TW_INLINE void tw_store_some(ptr address, vu32 value, vmask mask)
{
    TW_FOR_LANES(TW_LANES)
    {
        if (mask[lane]) {
            tw_at(u32, address + 4 * lane) = value[lane];
        }
    }
}

#define tw_load_u8(address) tw_convert(tw_convert(tw_at(vu8, address), vu16), vu32)
#define tw_load_u16(address) tw_convert(tw_at(vu16, address), vu32)
#define tw_store_u8(address, value) (tw_at(vu8, address) = tw_convert(tw_convert(value, vu16), vu8))
#define tw_join_quads(...) (((tw_quads){{__VA_ARGS__}}).whole)
#define tw_smin_vu32(a, b) tw_select((vi32)(a) < (vi32)(b), a, b)
#define tw_smax_vu32(a, b) tw_select((vi32)(a) > (vi32)(b), a, b)
#define tw_umin_vu32(a, b) tw_select((a) < (b), a, b)
#define tw_umax_vu32(a, b) tw_select((a) > (b), a, b)

/* The whole products of the lower words. */
#define tw_multiply_low(a, b) (((hu64)(a)&0xffffffffu) * ((hu64)(b)&0xffffffffu))

/* `b` if they are equal or either is a NaN. */
#define tw_lesser_vf32(a, b) tw_blend(vf32, vi32, (a) < (b), a, b)
#define tw_lesser_hf64(a, b) tw_blend(hf64, hi64, (a) < (b), a, b)
#define tw_greater_vf32(a, b) tw_blend(vf32, vi32, (a) > (b), a, b)
#define tw_greater_hf64(a, b) tw_blend(hf64, hi64, (a) > (b), a, b)

#define TW_FLOAT_PRIMITIVES(type, count, f)                                                        \
    TW_INLINE type tw_fma_##type(type a, type b, type c)                                           \
    {                                                                                              \
        TW_FOR_LANES(count)                                                                        \
        {                                                                                          \
            a[lane] = __builtin_fma##f(a[lane], b[lane], c[lane]);                                 \
        }                                                                                          \
        return a;                                                                                  \
    }                                                                                              \
    TW_INLINE type tw_sqrt_##type(type a)                                                          \
    {                                                                                              \
        TW_FOR_LANES(count)                                                                        \
        {                                                                                          \
            a[lane] = __builtin_sqrt##f(a[lane]);                                                  \
        }                                                                                          \
        return a;                                                                                  \
    }                                                                                              \
    TW_INLINE type tw_round_##type(type a, int way)                                                \
    {                                                                                              \
        TW_FOR_LANES(count)                                                                        \
        {                                                                                          \
            a[lane] = way == TW_NEAREST ? __builtin_rint##f(a[lane])                               \
                      : way == TW_DOWN  ? __builtin_floor##f(a[lane])                              \
                      : way == TW_UP    ? __builtin_ceil##f(a[lane])                               \
                                        : __builtin_trunc##f(a[lane]);                                \
        }                                                                                          \
        return a;                                                                                  \
    }

TW_FLOAT_PRIMITIVES(vf32, TW_LANES, f)
TW_FLOAT_PRIMITIVES(hf64, TW_HALF_LANES, )

#endif
