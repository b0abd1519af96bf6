/* Prepares elementary.h and elementary_double.h for one number at a time. */
#ifndef TW_ELEMENTARY_SCALAR_H
#define TW_ELEMENTARY_SCALAR_H

#include "maths.h"

#define TW_REAL f32
#define TW_WORD u32
#define TW_INT i32
#define TW_WIDE f64
#define TW_WIDE_WORD u64
#define TW_TRUTH b1
#define TW_NAMED(name) tw_##name##_f32
#define TW_SLEEF1(name, x) tw_math1(f32, name, u10, x)
#define TW_SLEEF2(name, accuracy, x, y) tw_math2(f32, name, accuracy, x, y)
#define TW_FMA __builtin_fmaf
#define TW_WIDE_FMA __builtin_fma
#define TW_SQRT __builtin_sqrtf
#define TW_TO_REAL(x) ((f32)(i32)(x))
#define TW_LESS(a, b) ((a) < (b))
#define TW_BELOW(a, b) ((a) < (b))
#define TW_LEAST(a, b) ((a) < (b) ? (a) : (b))
#define TW_PICK(test, a, b) ((test) ? (a) : (b))
#define TW_EVERY(test) (test)
#define TW_IN_DOUBLE(function, a, b, c) ((f32)function(a, b, c))
#define TW_WIDE_NAMED(name) tw_##name##_f64
#define TW_WIDE_SLEEF(name, x) tw_math1(f64, name, u10, x)
#define TW_WIDE_SLEEF2(name, x, y) tw_math2(f64, name, u10, x, y)
#define TW_WIDE_LESS(a, b) (-(u64)((a) < (b)))
#define TW_WIDE_EVERY(test) ((test) != 0)
#define TW_WIDE_K(number) ((f64)(number) - (TW_WIDE){0})

#ifndef TW_ELEMENTARY
#define TW_ELEMENTARY static inline __attribute__((unused))
#define TW_PART TW_INLINE
#endif

#endif
