/* The functions of SLEEF that the built-ins use, and the shapes of their graphs. */
#include "emu/inspect/compute.h"

#ifdef __x86_64__
#define TW_HAS_FMA 0
#endif
#include "emu/emit/support/maths.h"

#include <math.h>
#include <stdlib.h>

/* In the order of their names, with the accuracy last. */
#define FUNCTIONS(UNARY, BINARY)                                                                   \
    UNARY(acos, u10, MONOTONE, 0)                                                                  \
    UNARY(acosh, u10, MONOTONE, 0)                                                                 \
    UNARY(asin, u10, MONOTONE, 0)                                                                  \
    UNARY(asinh, u10, MONOTONE, 0)                                                                 \
    BINARY(atan2, u10, ANGLE, 0)                                                                   \
    UNARY(atan, u10, MONOTONE, 0)                                                                  \
    UNARY(atanh, u10, MONOTONE, 0)                                                                 \
    UNARY(cbrt, u10, MONOTONE, 0)                                                                  \
    UNARY(cos, u10, WAVE, 1)                                                                       \
    UNARY(cosh, u10, EVEN, 0)                                                                      \
    UNARY(cospi, u05, WAVE, 3.1416)                                                                \
    UNARY(erf, u10, MONOTONE, 0)                                                                   \
    UNARY(erfc, u15, MONOTONE, 0)                                                                  \
    UNARY(exp10, u10, MONOTONE, 0)                                                                 \
    UNARY(exp10, u35, MONOTONE, 0)                                                                 \
    UNARY(exp2, u10, MONOTONE, 0)                                                                  \
    UNARY(exp, u10, MONOTONE, 0)                                                                   \
    UNARY(expm1, u10, MONOTONE, 0)                                                                 \
    BINARY(hypot, u05, EVEN, 0)                                                                    \
    UNARY(lgamma, u10, GAMMA, 0)                                                                   \
    UNARY(log10, u10, MONOTONE, 0)                                                                 \
    UNARY(log1p, u10, MONOTONE, 0)                                                                 \
    UNARY(log2, u10, MONOTONE, 0)                                                                  \
    UNARY(log, u10, MONOTONE, 0)                                                                   \
    BINARY(pow, u10, POWER, 0)                                                                     \
    UNARY(sin, u10, WAVE, 1)                                                                       \
    UNARY(sinh, u10, MONOTONE, 0)                                                                  \
    UNARY(sinpi, u05, WAVE, 3.1416)                                                                \
    UNARY(tan, u10, TANGENT, 0)                                                                    \
    UNARY(tanh, u10, MONOTONE, 0)                                                                  \
    UNARY(tgamma, u10, GAMMA, 0)

#define ULPS_u05 0.51
#define ULPS_u10 1.0
#define ULPS_u15 1.5
#define ULPS_u35 3.5

/* The unfused functions are called as a twin calls them. */
#define DECLARE_UNARY(name, accuracy, curve, slope)                                                \
    float Sleef_finz_##name##f1_##accuracy##purecfma(float x);                                     \
    double Sleef_finz_##name##d1_##accuracy##purecfma(double x);                                   \
    static float name##f1_##accuracy(float x)                                                      \
    {                                                                                              \
        return tw_math1(f32, name, accuracy, x);                                                   \
    }                                                                                              \
    static double name##d1_##accuracy(double x)                                                    \
    {                                                                                              \
        return tw_math1(f64, name, accuracy, x);                                                   \
    }
#define DECLARE_BINARY(name, accuracy, curve, slope)                                               \
    float Sleef_finz_##name##f1_##accuracy##purecfma(float x, float y);                            \
    double Sleef_finz_##name##d1_##accuracy##purecfma(double x, double y);                         \
    static float name##f1_##accuracy(float x, float y)                                             \
    {                                                                                              \
        return tw_math2(f32, name, accuracy, x, y);                                                \
    }                                                                                              \
    static double name##d1_##accuracy(double x, double y)                                          \
    {                                                                                              \
        return tw_math2(f64, name, accuracy, x, y);                                                \
    }
FUNCTIONS(DECLARE_UNARY, DECLARE_BINARY)

#define ENTRY(arity, prefix, isa, name, accuracy, curve, slope)                                    \
    {#name "_" #accuracy,                                                                          \
     TWIN_CURVE_##curve,                                                                           \
     slope,                                                                                        \
     ULPS_##accuracy,                                                                              \
     .arity##32 = prefix##name##f1_##accuracy##isa,                                                \
     .arity##64 = prefix##name##d1_##accuracy##isa},
#define FUSED_UNARY(...) ENTRY(unary, Sleef_finz_, purecfma, __VA_ARGS__)
#define FUSED_BINARY(...) ENTRY(binary, Sleef_finz_, purecfma, __VA_ARGS__)
#define UNFUSED_UNARY(...) ENTRY(unary, , , __VA_ARGS__)
#define UNFUSED_BINARY(...) ENTRY(binary, , , __VA_ARGS__)

static const twin_maths_function fused[] = {FUNCTIONS(FUSED_UNARY, FUSED_BINARY)};
static const twin_maths_function unfused[] = {FUNCTIONS(UNFUSED_UNARY, UNFUSED_BINARY)};

static int by_name(const void *name, const void *function)
{
    return strcmp(name, ((const twin_maths_function *)function)->name);
}

const twin_maths_function *twin_maths_find_for(const char *name, bool fuses)
{
    const char *own = twin_ir_own_math(name);
    if (own && fuses) {
        return bsearch(own, twin_own_maths, twin_own_maths_count, sizeof *fused, by_name);
    }
    return bsearch(own ? own : name, fuses ? fused : unfused, TWIN_COUNT(fused), sizeof *fused,
                   by_name);
}

const twin_maths_function *twin_maths_find(const char *name)
{
#ifdef __x86_64__
    return twin_maths_find_for(name, __builtin_cpu_supports("fma"));
#else
    return twin_maths_find_for(name, true);
#endif
}

double twin_maths_call(const twin_maths_function *function, twin_ir_type type, double x, double y)
{
    if (type == TWIN_IR_F32) {
        return function->unary32 ? function->unary32((float)x)
                                 : function->binary32((float)x, (float)y);
    }
    return function->unary64 ? function->unary64(x) : function->binary64(x, y);
}

#ifdef __x86_64__

/* SLEEF's `finz` functions give the same bits at every width. */
typedef float singles __attribute__((vector_size(32)));
typedef double doubles __attribute__((vector_size(32)));

#define DECLARE_WIDE_UNARY(name, accuracy, curve, slope)                                           \
    singles Sleef_finz_##name##f8_##accuracy##avx2(singles x);                                     \
    doubles Sleef_finz_##name##d4_##accuracy##avx2(doubles x);
#define DECLARE_WIDE_BINARY(name, accuracy, curve, slope)                                          \
    singles Sleef_finz_##name##f8_##accuracy##avx2(singles x, singles y);                          \
    doubles Sleef_finz_##name##d4_##accuracy##avx2(doubles x, doubles y);
FUNCTIONS(DECLARE_WIDE_UNARY, DECLARE_WIDE_BINARY)

#define WIDE_ENTRY(arity, name, accuracy, curve, slope)                                            \
    {.arity##32 = Sleef_finz_##name##f8_##accuracy##avx2,                                          \
     .arity##64 = Sleef_finz_##name##d4_##accuracy##avx2},
#define WIDE_UNARY(...) WIDE_ENTRY(unary, __VA_ARGS__)
#define WIDE_BINARY(...) WIDE_ENTRY(binary, __VA_ARGS__)

static const struct wide_function {
    singles (*unary32)(singles);
    doubles (*unary64)(doubles);
    singles (*binary32)(singles, singles);
    doubles (*binary64)(doubles, doubles);
} wide[] = {FUNCTIONS(WIDE_UNARY, WIDE_BINARY)};

typedef union vector {
    singles narrow;
    doubles broad;
    uint32_t bits32[8];
    uint64_t bits64[4];
} vector;

/* `at` lists as many elements as a vector has. */
__attribute__((target("avx2"))) static void call_wide(const struct wide_function *f, bool is_single,
                                                      const uint64_t *x, const uint64_t *y,
                                                      const uint8_t *at, uint64_t *out)
{
    if (is_single) {
        vector a = {.bits32 = {0}};
        vector b = a;
        for (int i = 0; i < 8; i++) {
            a.bits32[i] = (uint32_t)x[at[i]];
            b.bits32[i] = (uint32_t)y[at[i]];
        }
        a.narrow = f->unary32 ? f->unary32(a.narrow) : f->binary32(a.narrow, b.narrow);
        for (int i = 0; i < 8; i++) {
            out[at[i]] = a.bits32[i];
        }
        return;
    }
    vector a = {.bits64 = {x[at[0]], x[at[1]], x[at[2]], x[at[3]]}};
    vector b = {.bits64 = {y[at[0]], y[at[1]], y[at[2]], y[at[3]]}};
    a.broad = f->unary64 ? f->unary64(a.broad) : f->binary64(a.broad, b.broad);
    for (int i = 0; i < 4; i++) {
        out[at[i]] = a.bits64[i];
    }
}

bool twin_maths_call_many(const twin_maths_function *function, twin_ir_type type, const uint64_t *x,
                          const uint64_t *y, uint64_t chosen, uint64_t *out)
{
    bool is_sleefs = (uintptr_t)function - (uintptr_t)fused < sizeof fused;
    if (!is_sleefs || !__builtin_cpu_supports("avx2")) {
        return false;
    }
    while (chosen) {
        /* A vector that is not full repeats its last element. */
        uint8_t at[8] = {0};
        for (int i = 0; i < (type == TWIN_IR_F32 ? 8 : 4); i++) {
            at[i] = chosen ? (uint8_t)__builtin_ctzll(chosen) : at[i - 1];
            chosen &= chosen - 1;
        }
        call_wide(&wide[function - fused], type == TWIN_IR_F32, x, y, at, out);
    }
    return true;
}

#else

bool twin_maths_call_many(const twin_maths_function *function, twin_ir_type type, const uint64_t *x,
                          const uint64_t *y, uint64_t chosen, uint64_t *out)
{
    (void)function, (void)type, (void)x, (void)y, (void)chosen, (void)out;
    return false;
}

#endif
