/* Converts halves, with no help from the processor. */
#ifndef TW_HALF_H
#define TW_HALF_H

#include "abi.h"

#define tw_bits_as(to, from, value)                                                                \
    (((union {                                                                                     \
         from in;                                                                                  \
         to out;                                                                                   \
     }){value})                                                                                    \
         .out)

TW_INLINE f32 tw_half_widen(f16 half)
{
    u32 sign = (half & 0x8000u) << 16;
    u32 rest = (half & 0x7fffu) << 13;
    if (rest >= 0x7c00u << 13) {
        return tw_bits_as(f32, u32,
                          sign | rest | (rest > 0x7c00u << 13 ? 0x7fc00000u : 0x7f800000u));
    }
    return tw_bits_as(f32, u32, sign | tw_bits_as(u32, f32, tw_bits_as(f32, u32, rest) * 0x1p112f));
}

/* Adding a power of two whose last place is the half's rounds the value as a half would. */
TW_OUTLINE f16 tw_half_narrow(f64 value)
{
    u64 bits = tw_bits_as(u64, f64, value);
    u32 sign = bits >> 48 & 0x8000u;
    f64 size = __builtin_fabs(value);
    if (!(size < 65520.0)) {
        return (f16)(sign | (size == size ? 0x7c00u : 0x7e00u | (bits >> 42 & 0x1ffu)));
    }
    u64 exponent = size < 0x1p-14 ? 1023 - 14 : bits >> 52 & 0x7ff;
    u64 sum = tw_bits_as(u64, f64, size + tw_bits_as(f64, u64, (exponent + 42) << 52));
    return (f16)(sign | (((exponent - (1023 - 14)) << 10) + (sum & 0xfff)));
}

#endif
