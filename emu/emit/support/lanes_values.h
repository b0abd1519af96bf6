/* OpenCL C's operations on lanes, built on one processor's primitives. Each gives, in every lane,
 * the very bits that scalar.h does. */
#ifndef TW_LANES_VALUES_H
#define TW_LANES_VALUES_H

#include "group.h"
#include "lanes_portable.h"

#define TW_ALL_BITS ((1u << TW_LANES) - 1)
#define TW_NONE ((vmask){0})
#define TW_ALL ((vmask)~TW_NONE)
#define tw_any(mask) (tw_bits(mask) != 0)
#define tw_all(mask) (tw_bits(mask) == TW_ALL_BITS)

#define tw_splat_vmask(x) ((vmask)(TW_NONE - (i32)(x)))
#define tw_splat_vu32(x) ((vu32){0} + (u32)(x))
#define tw_splat_vf32(x) ((f32)(x) - (vf32){0})
#define tw_splat_hu64(x) ((hu64){0} + (u64)(x))
#define tw_splat_hf64(x) ((f64)(x) - (hf64){0})
#define tw_splat_vu64(x) ((vu64){tw_splat_hu64(x), tw_splat_hu64(x)})
#define tw_splat_vf64(x) ((vf64){tw_splat_hf64(x), tw_splat_hf64(x)})

/* `start`, plus `stride` for each lane from the one numbered `first`. */
#define tw_ramp_vu32(start, stride, first) ((u32)(start) + (TW_IOTA + (first)) * (u32)(stride))
#define tw_ramp_hu64(start, stride, first)                                                         \
    ((u64)(start) + ((hu64){TW_EACH_HALF(TW_SELF, 0)} + (first)) * (u64)(stride))
#define tw_ramp_vu64(start, stride, first)                                                         \
    ((vu64){tw_ramp_hu64(start, stride, first),                                                    \
            tw_ramp_hu64(start, stride, (first) + TW_HALF_LANES)})

/* Conversions to and from 64 bits. */
#define tw_widen(pair, wide, value) tw_bits_as(pair, wide, tw_convert(value, wide))
#define tw_narrow(type, pair, wide, value) tw_convert(tw_bits_as(wide, pair, value), type)
#define tw_zext(value) tw_widen(vu64, wu64, (vu32)(value))
#define tw_sext(value) tw_widen(vu64, wi64, (vi32)(value))
#define tw_extend(value, bits) ((vu32)((vi32)((value) << (32 - (bits))) >> (32 - (bits))))

#ifndef tw_trunc
#define tw_trunc(value) tw_narrow(vu32, vu64, wu64, value)
#endif

TW_INLINE vmask tw_mask_pair(hi64 lo, hi64 hi)
{
    vu64 pair = {(hu64)lo, (hu64)hi};
    return tw_mask(tw_trunc(pair));
}

#define tw_select_vmask(mask, a, b) ((vmask)(((mask) & (a)) | (~(mask) & (b))))
#define tw_select_vu32 tw_select
#define tw_select_vf32(mask, a, b) ((vf32)tw_select(mask, (vu32)(a), (vu32)(b)))

#ifndef tw_select_words
#define tw_select_words(test, a, b) tw_blend(hu64, hu64, test, a, b)
#endif

#define TW_SELECT_PAIR(pair, half)                                                                 \
    TW_INLINE pair tw_select_##pair(vmask mask, pair a, pair b)                                    \
    {                                                                                              \
        vu64 test = tw_sext(tw_mask_ints(mask));                                                   \
        return (pair){(half)tw_select_words(test.lo, a.lo, b.lo),                                  \
                      (half)tw_select_words(test.hi, a.hi, b.hi)};                                 \
    }
TW_SELECT_PAIR(vu64, hu64)
TW_SELECT_PAIR(vf64, hf64)

TW_INLINE vu64 tw_add_vu64(vu64 a, vu64 b)
{
    return (vu64){a.lo + b.lo, a.hi + b.hi};
}

#define tw_smin_hu64(a, b) tw_blend(hu64, hi64, (hi64)(a) < (hi64)(b), a, b)
#define tw_smax_hu64(a, b) tw_blend(hu64, hi64, (hi64)(a) > (hi64)(b), a, b)
#define tw_umin_hu64(a, b) tw_blend(hu64, hi64, (a) < (b), a, b)
#define tw_umax_hu64(a, b) tw_blend(hu64, hi64, (a) > (b), a, b)

#if TW_HAS_FMA
#define tw_fmuladd_vf32 tw_fma_vf32
#define tw_fmuladd_hf64 tw_fma_hf64
#else
#define tw_fmuladd_vf32 tw_fmuladd_f32
#define tw_fmuladd_hf64 tw_fmuladd_f32
#endif

#define TW_SIGN_vf32 tw_splat_vu32(1u << 31)
#define TW_SIGN_hf64 tw_splat_hu64(1ul << 63)

/* A double holds the quotient of two 32-bit integers closely enough to round it the right way. */
TW_INLINE vu32 tw_udiv_vu32(vu32 a, vu32 b)
{
    const u32 bias = 1u << 31;
    vf64 x = tw_widen(vf64, wf64, (vi32)(a ^ bias));
    vf64 y = tw_widen(vf64, wf64, (vi32)(tw_umax_vu32(b, tw_splat_vu32(1)) ^ bias));
    vf64 q = {tw_round_hf64((x.lo + 0x1p31) / (y.lo + 0x1p31), TW_DOWN) - 0x1p31,
              tw_round_hf64((x.hi + 0x1p31) / (y.hi + 0x1p31), TW_DOWN) - 0x1p31};
    return (vu32)tw_narrow(vi32, vf64, wf64, q) ^ bias;
}

TW_INLINE vu32 tw_urem_vu32(vu32 a, vu32 b)
{
    return a - tw_udiv_vu32(a, b) * tw_umax_vu32(b, tw_splat_vu32(1));
}

TW_INLINE vu32 tw_divisor_vu32(vu32 a, vu32 b)
{
    return tw_blend(vu32, vi32, (b == 0) | ((b == -1u) & (a == 1u << 31)), tw_splat_vu32(1), b);
}

TW_INLINE vu32 tw_sdiv_vu32(vu32 a, vu32 b)
{
    vf64 x = tw_widen(vf64, wf64, (vi32)a), y = tw_widen(vf64, wf64, (vi32)tw_divisor_vu32(a, b));
    vf64 q = {x.lo / y.lo, x.hi / y.hi};
    return (vu32)tw_narrow(vi32, vf64, wf64, q);
}

TW_INLINE vu32 tw_srem_vu32(vu32 a, vu32 b)
{
    return a - tw_sdiv_vu32(a, b) * tw_divisor_vu32(a, b);
}

/* By one divisor for all lanes. Its reciprocal is a little too large, so that a whole quotient is
 * not rounded down; any other is at least one part in 2^32 short of the next. */
TW_INLINE f64 tw_reciprocal(u32 divisor)
{
    return (1 + 0x1p-45) / (f64)(divisor ? divisor : 1);
}

TW_INLINE vu32 tw_udiv_by(vu32 a, u32 b)
{
    vf64 x = tw_widen(vf64, wf64, (vi32)(a ^ 1u << 31));
    vf64 q = {tw_round_hf64((x.lo + 0x1p31) * tw_reciprocal(b), TW_DOWN) - 0x1p31,
              tw_round_hf64((x.hi + 0x1p31) * tw_reciprocal(b), TW_DOWN) - 0x1p31};
    return (vu32)tw_narrow(vi32, vf64, wf64, q) ^ 1u << 31;
}

TW_INLINE vu32 tw_sdiv_by(vu32 a, u32 b)
{
    u32 sign = (u32)((i32)b >> 31);
    f64 reciprocal = tw_reciprocal((b ^ sign) - sign);
    vf64 x = tw_widen(vf64, wf64, (vi32)a), q = {x.lo * reciprocal, x.hi * reciprocal};
    return ((vu32)tw_narrow(vi32, vf64, wf64, q) ^ sign) - sign;
}

#define tw_urem_by(a, b) ((a)-tw_udiv_by(a, b) * ((b) ? (b) : 1))
#define tw_srem_by(a, b) ((a)-tw_sdiv_by(a, b) * ((b) ? (b) : 1))

TW_OUTLINE vu64 tw_divide_each(hu64 a, hu64 b)
{
    vu64 both;
    for (int lane = 0; lane < TW_HALF_LANES; lane++) {
        both.lo[lane] = tw_udiv_u64(a[lane], b[lane]);
        both.hi[lane] = tw_urem_u64(a[lane], b[lane]);
    }
    return both;
}

/* The quotient in `lo`, and the remainder in `hi`. For a divisor up to 2^40 it is a long division
 * in doubles, of 52 bits and then 12, each to about the nearest. The remainders are exact. */
TW_INLINE vu64 tw_divide(hu64 a, hu64 b)
{
    if (__builtin_expect(tw_any(tw_mask((b - 1) >> 40 != 0)), 0)) {
        return tw_divide_each(a, b);
    }
    const u64 two_52 = 0x4330000000000000ul, rounder = 0x4338000000000000ul;
    hf64 x = (hf64)(a >> 12 | two_52) - 0x1p52, y = (hf64)(b | two_52) - 0x1p52;
    hf64 inverse = 1.0 / y, upper = x * inverse + 0x1p52;
    x = (x - (upper - 0x1p52) * y) * 4096.0 + ((hf64)((a & 4095) | two_52) - 0x1p52);
    hf64 lower = x * inverse + 0x1.8p52;
    x -= (lower - 0x1.8p52) * y;
    hu64 over = (hu64)(x < 0.0);
    return (vu64){((hu64)upper << 12) + ((hu64)lower - rounder) + over,
                  ((hu64)(x + 0x1.8p52) - rounder) + (b & over)};
}

#define tw_udiv_hu64(a, b) (tw_divide(a, b).lo)
#define tw_urem_hu64(a, b) (tw_divide(a, b).hi)

TW_INLINE vu64 tw_divide_signed(hu64 a, hu64 b)
{
    hu64 sign = (hu64)((hi64)a < 0), other = (hu64)((hi64)b < 0), product = sign ^ other;
    vu64 sizes = tw_divide((a ^ sign) - sign, (b ^ other) - other);
    return (vu64){(sizes.lo ^ product) - product, (sizes.hi ^ sign) - sign};
}

#define tw_sdiv_hu64(a, b) (tw_divide_signed(a, b).lo)
#define tw_srem_hu64(a, b) (tw_divide_signed(a, b).hi)

TW_INLINE vu32 tw_umulhi_vu32(vu32 a, vu32 b)
{
    hu64 even = tw_multiply_low(a, b), odd = tw_multiply_low((hu64)a >> 32, (hu64)b >> 32);
    return (vu32)(even >> 32 | (odd & ~0xfffffffful));
}

TW_INLINE vu32 tw_smulhi_vu32(vu32 a, vu32 b)
{
    return tw_umulhi_vu32(a, b) - ((vu32)((vi32)a >> 31) & b) - ((vu32)((vi32)b >> 31) & a);
}

TW_INLINE vu32 tw_popcount_vu32(vu32 a)
{
    a -= a >> 1 & 0x55555555u;
    a = (a & 0x33333333u) + (a >> 2 & 0x33333333u);
    return ((a + (a >> 4)) & 0x0f0f0f0fu) * 0x01010101u >> 24;
}

/* Clearing the bit below the highest keeps the conversion from rounding up to a power of two. */
TW_INLINE vu32 tw_clz_vu32(vu32 a)
{
    vu32 exponent = (vu32)tw_convert((vi32)(a & ~(a >> 1)), vf32) >> 23;
    vu32 count = tw_umin_vu32(158 - exponent, tw_splat_vu32(32));
    return count & ~(vu32)((vi32)a >> 31);
}

TW_INLINE vu32 tw_ftos_vf32(vf32 a)
{
    vi32 above = a >= 0x1p31f, below = a <= -0x1p31f, within = (a < 0x1p31f) & (a > -0x1p31f);
    vu32 value = (vu32)tw_convert((vf32)((vi32)a & within), vi32);
    return value | (vu32)above >> 1 | (vu32)below << 31;
}

TW_INLINE vu32 tw_ftou_vf32(vf32 a)
{
    vi32 within = (a > 0.0f) & (a < 0x1p32f), upper = within & (a >= 0x1p31f);
    vf32 lower = (vf32)((vi32)a & within) - (vf32)(upper & (vi32)tw_splat_vf32(0x1p31f));
    return (vu32)tw_convert(lower, vi32) | (vu32)upper << 31 | (vu32)(a >= 0x1p32f);
}

TW_INLINE hf64 tw_confine(hf64 a, f64 low, f64 high)
{
    a = (hf64)((hi64)a & (a == a));
    return tw_lesser_hf64(tw_greater_hf64(a, tw_splat_hf64(low)), tw_splat_hf64(high));
}

/* To an integer type whose limits a float holds exactly. */
TW_INLINE vu32 tw_fto_small(vf32 a, f32 low, f32 high)
{
    a = low < 0 ? (vf32)((vi32)a & (a == a)) : a;
    a = tw_lesser_vf32(tw_greater_vf32(a, tw_splat_vf32(low)), tw_splat_vf32(high));
    return (vu32)tw_convert(a, vi32);
}

TW_INLINE vu32 tw_ftos_vf64(vf64 a)
{
    vf64 within = {tw_confine(a.lo, -0x1p31, 0x1p31 - 1), tw_confine(a.hi, -0x1p31, 0x1p31 - 1)};
    return (vu32)tw_narrow(vi32, vf64, wf64, within);
}

TW_INLINE vu32 tw_ftou_vf64(vf64 a)
{
    vf64 biased = {tw_round_hf64(tw_confine(a.lo, 0, 0x1p32 - 1), TW_DOWN) - 0x1p31,
                   tw_round_hf64(tw_confine(a.hi, 0, 0x1p32 - 1), TW_DOWN) - 0x1p31};
    return (vu32)tw_narrow(vi32, vf64, wf64, biased) ^ 1u << 31;
}

/* From 64-bit integers. Each word is put into the fraction of a power of two, and only their sum is
 * rounded. `sign` is the highest bit if they are signed, else 0. */
TW_INLINE hf64 tw_long_to_hf64(hu64 a, u64 sign)
{
    hf64 upper = (hf64)((a ^ sign) >> 32 | 0x4530000000000000ul);
    hf64 lower = (hf64)((a & 0xffffffffu) | 0x4330000000000000ul);
    return (upper - (0x1p84 + 0x1p52 + (f64)sign)) + lower;
}

TW_INLINE vf64 tw_long_to_vf64(vu64 a, u64 sign)
{
    return (vf64){tw_long_to_hf64(a.lo, sign), tw_long_to_hf64(a.hi, sign)};
}

/* A double holds the result exactly, and it rounds to the same float as `a`: what is too far down
 * to fit is replaced by one bit that says whether it was 0. */
TW_INLINE hu64 tw_fit_double(hu64 a, u64 sign)
{
    hu64 sticky = (a | ((a & 0x7ff) + 0x7ff)) & ~0x7fful;
    return tw_blend(hu64, hi64, (a + (sign >> 11)) >> 53 == 0, a, sticky);
}

TW_INLINE vf32 tw_long_to_vf32(vu64 a, u64 sign)
{
    vf64 exact =
        tw_long_to_vf64((vu64){tw_fit_double(a.lo, sign), tw_fit_double(a.hi, sign)}, sign);
    return tw_narrow(vf32, vf64, wf64, exact);
}

#ifndef tw_half_widen_lanes
TW_INLINE vf32 tw_half_widen_lanes(vu32 half)
{
    vu32 rest = (half & 0x7fffu) << 13;
    vu32 special = (vu32)((vi32)rest >= 0x7c00 << 13) & 0x7f800000u;
    vu32 quiet = (vu32)((vi32)rest > 0x7c00 << 13) & 0x00400000u;
    return (vf32)((half & 0x8000u) << 16 | (vu32)((vf32)rest * 0x1p112f) | special | quiet);
}

/* As tw_half_narrow(), with a float's places. */
TW_INLINE vu32 tw_half_narrow_lanes(vf32 value)
{
    vu32 bits = (vu32)value, size = bits & 0x7fffffffu;
    vu32 exponent = tw_umax_vu32(size >> 23, tw_splat_vu32(127 - 14));
    vu32 sum = (vu32)((vf32)size + (vf32)((exponent + 13) << 23));
    vu32 finite = ((exponent - (127 - 14)) << 10) + (sum & 0xfff);
    vu32 special = 0x7c00u | ((vu32)((vi32)size > 0x7f800000) & (0x200u | (bits >> 13 & 0x1ffu)));
    return (bits >> 16 & 0x8000u) | tw_blend(vu32, vi32, (vf32)size < 65520.0f, finite, special);
}
#endif

/* The work-item in a lane of the warp that `first` leads. */
TW_INLINE tw_item tw_lane_item(const tw_item *first, u32 lane, u32 width, u32 rows)
{
    if (!rows) {
        return tw_item_at(first->group, first->id[0] + lane);
    }
    return (tw_item){first->group,
                     {first->id[0] + lane % width, first->id[1] + lane / width, first->id[2]}};
}

#endif
