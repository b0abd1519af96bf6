/* The primitives of lanes for AVX2, through the compilers' own built-ins: immintrin.h would take
 * longer to parse than a twin does to compile. A mask has all or no bits of each lane. */
#if TW_LANES == 8 && defined(__AVX2__) && defined(__FMA__)
#define TW_PRIMITIVES_H

#include "vectors.h"

#define TW_SLEEF_VECTOR avx2

typedef vi32 vmask;
#define tw_mask(ints) ((vmask)(ints))
#define tw_mask_ints(mask) ((vu32)(mask))
#define tw_test(type, name, a, op, b) ((vmask)((type)(a)op(type)(b)))
#define tw_bits(mask) ((u32)__builtin_ia32_movmskps256((vf32)(mask)))
#define tw_select(mask, a, b) ((vu32)__builtin_ia32_blendvps256((vf32)(b), (vf32)(a), (vf32)(mask)))
#define tw_select_words tw_select

#define tw_load_some(address, mask)                                                                \
    ((vu32)__builtin_ia32_maskloadd256((const vi32 *)(address), mask))
#define tw_store_some(address, value, mask)                                                        \
    __builtin_ia32_maskstored256((vi32 *)(address), mask, (vi32)(value))

#ifdef __clang__
#define TW_GATHER __builtin_ia32_gatherd_d256
#define tw_load_u8(address) tw_convert(tw_at(vu8, address), vu32)
#define tw_load_u16(address) tw_convert(tw_at(vu16, address), vu32)
#define tw_join_quads(a, b) __builtin_shufflevector(a, b, TW_EACH(TW_SELF))
#define tw_smin_vu32(a, b) tw_blend(vu32, vi32, (vi32)(a) < (vi32)(b), a, b)
#define tw_smax_vu32(a, b) tw_blend(vu32, vi32, (vi32)(a) > (vi32)(b), a, b)
#define tw_umin_vu32(a, b) tw_blend(vu32, vi32, (a) < (b), a, b)
#define tw_umax_vu32(a, b) tw_blend(vu32, vi32, (a) > (b), a, b)
#else
typedef char tw_bytes __attribute__((vector_size(16)));
typedef short tw_shorts __attribute__((vector_size(16)));
typedef int tw_ints __attribute__((vector_size(16)));
typedef u64 tw_longs __attribute__((vector_size(16)));
#define TW_GATHER __builtin_ia32_gathersiv8si
#define tw_load_u8(address)                                                                        \
    ((vu32)__builtin_ia32_pmovzxbd256((tw_bytes)(tw_longs){tw_at(u64, address)}))
#define tw_load_u16(address) ((vu32)__builtin_ia32_pmovzxwd256((tw_shorts)tw_at(vu16, address)))
#define tw_join_quads(a, b)                                                                        \
    ((vu32)__builtin_ia32_vinsertf128_si256(__builtin_ia32_si256_si((tw_ints)(a)), (tw_ints)(b), 1))
#define tw_smin_vu32(a, b) ((vu32)__builtin_ia32_pminsd256((vi32)(a), (vi32)(b)))
#define tw_smax_vu32(a, b) ((vu32)__builtin_ia32_pmaxsd256((vi32)(a), (vi32)(b)))
#define tw_umin_vu32(a, b) ((vu32)__builtin_ia32_pminud256((vi32)(a), (vi32)(b)))
#define tw_umax_vu32(a, b) ((vu32)__builtin_ia32_pmaxud256((vi32)(a), (vi32)(b)))
#endif

#define TW_LOW_BYTES(lane) TW_LOW_BYTES_FROM((lane) / 4 * 16)
#define TW_LOW_BYTES_FROM(first) first, first + 4, first + 8, first + 12
TW_INLINE void tw_store_u8(ptr address, vu32 value)
{
    vu32 packed = (vu32)tw_shuffle(tw_octets, value, value, TW_EACH(TW_LOW_BYTES));
    tw_at(u64, address) = ((hu64)tw_shuffle(vu32, packed, packed, 0, 4, 0, 4, 0, 4, 0, 4))[0];
}

/* Compilers make five instructions of a conversion, and two of these shuffles. */
TW_INLINE vu32 tw_lower_words(vu64 value)
{
    vu32 mixed = (vu32)__builtin_ia32_shufps256((vf32)value.lo, (vf32)value.hi, 0x88);
    return (vu32)tw_shuffle(hu64, mixed, mixed, 0, 2, 1, 3);
}
#define tw_trunc tw_lower_words

#define tw_gather_u32(base, offsets, mask)                                                         \
    ((vu32)TW_GATHER((vi32){0}, (const int *)(base), (vi32)(offsets), mask, 1))

#define tw_multiply_low(a, b) ((hu64)__builtin_ia32_pmuludq256((vi32)(a), (vi32)(b)))
#define tw_lesser_vf32 __builtin_ia32_minps256
#define tw_lesser_hf64 __builtin_ia32_minpd256
#define tw_greater_vf32 __builtin_ia32_maxps256
#define tw_greater_hf64 __builtin_ia32_maxpd256
#ifdef __F16C__
typedef short tw_halves __attribute__((vector_size(16)));
#define tw_half_widen_lanes(half) __builtin_ia32_vcvtph2ps256(tw_convert(half, tw_halves))
#define tw_half_narrow_lanes(value)                                                                \
    tw_convert((vu16)__builtin_ia32_vcvtps2ph256(value, TW_NEAREST), vu32)
#endif

#define tw_fma_vf32 __builtin_ia32_vfmaddps256
#define tw_fma_hf64 __builtin_ia32_vfmaddpd256
#define tw_sqrt_vf32 __builtin_ia32_sqrtps256
#define tw_sqrt_hf64 __builtin_ia32_sqrtpd256
#define tw_round_vf32 __builtin_ia32_roundps256
#define tw_round_hf64 __builtin_ia32_roundpd256

#endif
