/* The primitives of lanes for AVX-512, through GCC's own built-ins. A mask has one bit for each
 * lane. Clang finds the mask registers by itself, and gets the portable primitives. */
#if TW_LANES == 16 && defined(__AVX512DQ__) && defined(__AVX512BW__) && !defined(__clang__)
#define TW_PRIMITIVES_H

#include "vectors.h"

#define TW_SLEEF_VECTOR avx512f
#define TW_CURRENT_ROUNDING 4

typedef u16 vmask;
#define tw_mask(ints) __builtin_ia32_cvtd2mask512((vi32)(ints))
#define tw_mask_ints(mask) ((vu32)__builtin_ia32_cvtmask2d512(mask))
#define tw_bits(mask) ((u32)(vmask)(mask))
#define tw_select(mask, a, b) ((vu32)__builtin_ia32_blendmd_512_mask((vi32)(b), (vi32)(a), mask))

/* The predicates' numbers are the same for integers and for floats. */
enum {
    TW_TEST_eq = 0,
    TW_TEST_lt = 1,
    TW_TEST_le = 2,
    TW_TEST_ne = 4
};
#define tw_test(type, name, a, op, b) tw_test_##type((type)(a), (type)(b), TW_TEST_##name)
#define tw_test_vi32(a, b, test) __builtin_ia32_cmpd512_mask(a, b, test, -1)
#define tw_test_vu32(a, b, test) __builtin_ia32_ucmpd512_mask((vi32)(a), (vi32)(b), test, -1)
#define tw_test_vf32(a, b, test) __builtin_ia32_cmpps512_mask(a, b, test, -1, TW_CURRENT_ROUNDING)

#define tw_load_some(address, mask)                                                                \
    ((vu32)__builtin_ia32_loaddqusi512_mask((const int *)(address), (vi32){0}, mask))
#define tw_store_some(address, value, mask)                                                        \
    __builtin_ia32_storedqusi512_mask((int *)(address), (vi32)(value), mask)
#define TW_MASKS_ARE_CHEAP
#define tw_gather_u32(base, offsets, mask)                                                         \
    ((vu32)__builtin_ia32_gathersiv16si((vi32){0}, base, (vi32)(offsets), mask, 1))

typedef char tw_bytes TW_VECTOR(1);
typedef short tw_shorts TW_VECTOR(2);
#define tw_load_u8(address)                                                                        \
    ((vu32)__builtin_ia32_pmovzxbd512_mask((tw_bytes)tw_at(vu8, address), (vi32){0}, -1))
#define tw_load_u16(address)                                                                       \
    ((vu32)__builtin_ia32_pmovzxwd512_mask((tw_shorts)tw_at(vu16, address), (vi32){0}, -1))

#define tw_store_u8(address, value)                                                                \
    (tw_at(vu8, address) = (vu8)__builtin_ia32_pmovdb512_mask((vi32)(value), (tw_bytes){0}, -1))

typedef int tw_ints __attribute__((vector_size(16)));
#define tw_with_quad(vector, quad, index)                                                          \
    __builtin_ia32_inserti32x4_mask(vector, (tw_ints)(quad), index, (vi32){0}, -1)
#define tw_join_quads(a, b, c, d)                                                                  \
    ((vu32)tw_with_quad(                                                                           \
        tw_with_quad(tw_with_quad(__builtin_ia32_si512_si((tw_ints)(a)), b, 1), c, 2), d, 3))

#define tw_extreme(name, a, b)                                                                     \
    ((vu32)__builtin_ia32_##name##512_mask((vi32)(a), (vi32)(b), (vi32){0}, -1))
#define tw_smin_vu32(a, b) tw_extreme(pminsd, a, b)
#define tw_smax_vu32(a, b) tw_extreme(pmaxsd, a, b)
#define tw_umin_vu32(a, b) tw_extreme(pminud, a, b)
#define tw_umax_vu32(a, b) tw_extreme(pmaxud, a, b)

typedef long long tw_longs TW_VECTOR(4);
#define tw_multiply_low(a, b)                                                                      \
    ((hu64)__builtin_ia32_pmuludq512_mask((vi32)(a), (vi32)(b), (tw_longs){0}, -1))
#define tw_lesser_vf32(a, b) __builtin_ia32_minps512_mask(a, b, (vf32){0}, -1, TW_CURRENT_ROUNDING)
#define tw_lesser_hf64(a, b) __builtin_ia32_minpd512_mask(a, b, (hf64){0}, -1, TW_CURRENT_ROUNDING)
#define tw_greater_vf32(a, b) __builtin_ia32_maxps512_mask(a, b, (vf32){0}, -1, TW_CURRENT_ROUNDING)
#define tw_greater_hf64(a, b) __builtin_ia32_maxpd512_mask(a, b, (hf64){0}, -1, TW_CURRENT_ROUNDING)
#define tw_half_widen_lanes(half)                                                                  \
    __builtin_ia32_vcvtph2ps512_mask(tw_convert(half, tw_shorts), (vf32){0}, -1,                   \
                                     TW_CURRENT_ROUNDING)
#define tw_half_narrow_lanes(value)                                                                \
    tw_convert((vu16)__builtin_ia32_vcvtps2ph512_mask(value, TW_NEAREST, (tw_shorts){0}, -1), vu32)

#define tw_fma_vf32(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, -1, TW_CURRENT_ROUNDING)
#define tw_fma_hf64(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, TW_CURRENT_ROUNDING)
#define tw_sqrt_vf32(a) __builtin_ia32_sqrtps512_mask(a, (vf32){0}, -1, TW_CURRENT_ROUNDING)
#define tw_sqrt_hf64(a) __builtin_ia32_sqrtpd512_mask(a, (hf64){0}, -1, TW_CURRENT_ROUNDING)
#define tw_round_vf32(a, way)                                                                      \
    __builtin_ia32_rndscaleps_mask(a, way, (vf32){0}, -1, TW_CURRENT_ROUNDING)
#define tw_round_hf64(a, way)                                                                      \
    __builtin_ia32_rndscalepd_mask(a, way, (hf64){0}, -1, TW_CURRENT_ROUNDING)

#endif
