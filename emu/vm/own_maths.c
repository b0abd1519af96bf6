/* The twin's own elementary functions, compiled for the checks, each with its largest error. */
#include "emu/vm/compute.h"

#define TW_HAS_FMA 1
#ifdef __x86_64__
#define TW_ELEMENTARY static __attribute__((target("fma")))
#define TW_PART TW_INLINE __attribute__((target("fma")))
#endif

#include "emu/emit/support/elementary_scalar.h"

#include "emu/emit/support/elementary.h"
#include "emu/emit/support/elementary_double.h"

#define ENTRY(name, stand_in, curve, slope, ulps)                                                  \
#name "_" #stand_in, TWIN_CURVE_##curve, slope, ulps
#define UNARY(name, ...) ENTRY(name, __VA_ARGS__), .unary32 = tw_##name##_f32
#define BINARY(name, ...) ENTRY(name, __VA_ARGS__), .binary32 = tw_##name##_f32
#define UNARY_BOTH(name, ...) UNARY(name, __VA_ARGS__), .unary64 = tw_##name##_f64
#define BINARY_BOTH(name, ...) BINARY(name, __VA_ARGS__), .binary64 = tw_##name##_f64

const twin_maths_function twin_own_maths[] = {
    {UNARY(acos, u10, MONOTONE, 0, 2)},     {UNARY(asin, u10, MONOTONE, 0, 3)},
    {BINARY_BOTH(atan2, u10, ANGLE, 0, 4)}, {UNARY_BOTH(atan, u10, MONOTONE, 0, 3)},
    {UNARY(cbrt, u10, MONOTONE, 0, 1)},     {UNARY_BOTH(cos, u10, WAVE, 1, 2)},
    {UNARY(cosh, u10, EVEN, 0, 2)},         {UNARY(cospi, u05, WAVE, 3.1416, 2)},
    {UNARY(erf, u10, MONOTONE, 0, 2)},      {UNARY(erfc, u15, MONOTONE, 0, 6)},
    {UNARY(exp2, u10, MONOTONE, 0, 1)},     {UNARY_BOTH(exp, u10, MONOTONE, 0, 1)},
    {BINARY(hypot, u05, EVEN, 0, 2)},       {UNARY(log2, u10, MONOTONE, 0, 2)},
    {UNARY_BOTH(log, u10, MONOTONE, 0, 1)}, {BINARY_BOTH(pow, u10, POWER, 0, 1)},
    {UNARY_BOTH(sin, u10, WAVE, 1, 2)},     {UNARY(sinh, u10, MONOTONE, 0, 2)},
    {UNARY(sinpi, u05, WAVE, 3.1416, 2)},   {UNARY(tan, u10, TANGENT, 0, 3)},
    {UNARY(tanh, u10, MONOTONE, 0, 2)},
};

const size_t twin_own_maths_count = TWIN_COUNT(twin_own_maths);
