/* The functions of the IR's MATH: calls to SLEEF's deterministic ones, whose scalar and vector
 * forms agree to the bit, or to those of elementary.h. SLEEF's are declared here because sleef.h
 * pulls in the processor's intrinsics, which are slow to parse. */
#ifndef TW_MATHS_H
#define TW_MATHS_H

#include "scalar.h"

#define TW_SLEEF_JOIN(kind, name, letter, lanes, accuracy, isa)                                    \
    Sleef_##kind##_##name##letter##lanes##_##accuracy##isa
#define TW_SLEEF(...) TW_SLEEF_JOIN(__VA_ARGS__)

#if TW_HAS_FMA
#define TW_SLEEF_KIND finz
#define TW_SLEEF_SCALAR purecfma
#else
#define TW_SLEEF_KIND cinz
#define TW_SLEEF_SCALAR purec
#endif

#define tw_sleef_f32(name, accuracy) TW_SLEEF(TW_SLEEF_KIND, name, f, 1, accuracy, TW_SLEEF_SCALAR)
#define tw_sleef_f64(name, accuracy) TW_SLEEF(TW_SLEEF_KIND, name, d, 1, accuracy, TW_SLEEF_SCALAR)
#define tw_sleef_vf32(name, accuracy)                                                              \
    TW_SLEEF(TW_SLEEF_KIND, name, f, TW_LANES, accuracy, TW_SLEEF_VECTOR)
#define tw_sleef_hf64(name, accuracy)                                                              \
    TW_SLEEF(TW_SLEEF_KIND, name, d, TW_HALF_LANES, accuracy, TW_SLEEF_VECTOR)

#define tw_math1(type, name, accuracy, x)                                                          \
    ({                                                                                             \
        extern type tw_sleef_##type(name, accuracy)(type) __attribute__((const));                  \
        tw_sleef_##type(name, accuracy)(x);                                                        \
    })
#define tw_math2(type, name, accuracy, x, y)                                                       \
    ({                                                                                             \
        extern type tw_sleef_##type(name, accuracy)(type, type) __attribute__((const));            \
        tw_sleef_##type(name, accuracy)(x, y);                                                     \
    })

/* The twin's own functions need a fused multiply-add. Without one, SLEEF's stand in. */
#if TW_HAS_FMA
#define tw_own1(type, name, accuracy, x) tw_##name##_##type(x)
#define tw_own2(type, name, accuracy, x, y) tw_##name##_##type(x, y)
#else
#define tw_own1 tw_math1
/* There SLEEF's vector powf differs from its scalar one in the last bit, so lanes take turns. */
#define tw_own2(type, ...) tw_own2_##type(__VA_ARGS__)
#define tw_own2_f32(...) tw_math2(f32, __VA_ARGS__)
#define tw_own2_vf32(name, accuracy, x, y)                                                         \
    ({                                                                                             \
        vf32 pair[2] = {x, y};                                                                     \
        for (int lane = 0; lane < TW_LANES; lane++) {                                              \
            pair[0][lane] = tw_math2(f32, name, accuracy, pair[0][lane], pair[1][lane]);           \
        }                                                                                          \
        pair[0];                                                                                   \
    })
#endif

#endif
