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
#else
#define TW_SLEEF_KIND cinz
#endif

/* Under a name of ours, since Clang refuses one name for two instruction sets of a file. */
#define TW_SLEEF_CALL(...) TW_SLEEF_CALL_AS_OURS(__VA_ARGS__)
#define TW_SLEEF_CALL_AS_OURS(type, symbol, parameters, ...)                                       \
    ({                                                                                             \
        extern type tw_##symbol parameters __asm__(#symbol) __attribute__((const));                \
        tw_##symbol(__VA_ARGS__);                                                                  \
    })
#define TW_SLEEF_VECTORS(type, name, letter, lanes, accuracy, isa, ...)                            \
    TW_SLEEF_CALL(type, TW_SLEEF(TW_SLEEF_KIND, name, letter, lanes, accuracy, isa), __VA_ARGS__)

/* These take a function's name and accuracy, and then a macro that lists the parameters. */
#define TW_ONE(type) (type)
#define TW_TWO(type) (type, type)
#define tw_sleef_vf32(name, accuracy, list, ...)                                                   \
    TW_SLEEF_VECTORS(vf32, name, f, TW_LANES, accuracy, TW_SLEEF_VECTOR, list(vf32), __VA_ARGS__)
#define tw_sleef_hf64(name, accuracy, list, ...)                                                   \
    TW_SLEEF_VECTORS(hf64, name, d, TW_HALF_LANES, accuracy, TW_SLEEF_VECTOR, list(hf64),          \
                     __VA_ARGS__)
#if TW_HAS_FMA
#define TW_SLEEF_SCALAR(type, letter, lanes, name, accuracy, list, ...)                            \
    TW_SLEEF_VECTORS(type, name, letter, 1, accuracy, purecfma, list(type), __VA_ARGS__)
#else
/* SLEEF 3.5's scalar forms without FMA can differ in the last bit, so a vector serves. */
typedef f32 tw_sse_f32 __attribute__((vector_size(16)));
typedef f64 tw_sse_f64 __attribute__((vector_size(16)));
#define TW_ONE_IN_VECTORS(type, x) ((x) - (type){0})
#define TW_TWO_IN_VECTORS(type, x, y)                                                              \
    (x) - (type){0}, (y) - (type)                                                                  \
    {                                                                                              \
        0                                                                                          \
    }
#define TW_SLEEF_SCALAR(type, letter, lanes, name, accuracy, list, ...)                            \
    TW_SLEEF_VECTORS(tw_sse_##type, name, letter, lanes, accuracy, sse2, list(tw_sse_##type),      \
                     list##_IN_VECTORS(tw_sse_##type, __VA_ARGS__))                                \
    [0]
#endif
#define tw_sleef_f32(...) TW_SLEEF_SCALAR(f32, f, 4, __VA_ARGS__)
#define tw_sleef_f64(...) TW_SLEEF_SCALAR(f64, d, 2, __VA_ARGS__)

#define tw_math1(type, name, accuracy, x) tw_sleef_##type(name, accuracy, TW_ONE, x)
#define tw_math2(type, name, accuracy, x, y) tw_sleef_##type(name, accuracy, TW_TWO, x, y)

/* The twin's own functions need a fused multiply-add. Without one, SLEEF's stand in. */
#if TW_HAS_FMA
#define tw_own1(type, name, accuracy, x) tw_##name##_##type(x)
#define tw_own2(type, name, accuracy, x, y) tw_##name##_##type(x, y)
#else
#define tw_own1 tw_math1
#define tw_own2 tw_math2
#endif

#endif
