/* The functions of SLEEF that the built-ins use, and the shapes of their graphs. */
#include "emu/inspect/compute.h"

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
    UNARY(cos, u35, WAVE, 1)                                                                       \
    UNARY(cosh, u10, EVEN, 0)                                                                      \
    UNARY(cospi, u05, WAVE, 3.1416)                                                                \
    UNARY(erf, u10, MONOTONE, 0)                                                                   \
    UNARY(erfc, u15, MONOTONE, 0)                                                                  \
    UNARY(exp10, u10, MONOTONE, 0)                                                                 \
    UNARY(exp10, u35, MONOTONE, 0)                                                                 \
    UNARY(exp2, u10, MONOTONE, 0)                                                                  \
    UNARY(exp2, u35, MONOTONE, 0)                                                                  \
    UNARY(exp, u10, MONOTONE, 0)                                                                   \
    UNARY(expm1, u10, MONOTONE, 0)                                                                 \
    BINARY(hypot, u05, EVEN, 0)                                                                    \
    UNARY(lgamma, u10, GAMMA, 0)                                                                   \
    UNARY(log10, u10, MONOTONE, 0)                                                                 \
    UNARY(log1p, u10, MONOTONE, 0)                                                                 \
    UNARY(log2, u10, MONOTONE, 0)                                                                  \
    UNARY(log2, u35, MONOTONE, 0)                                                                  \
    UNARY(log, u10, MONOTONE, 0)                                                                   \
    UNARY(log, u35, MONOTONE, 0)                                                                   \
    BINARY(pow, u10, POWER, 0)                                                                     \
    UNARY(sin, u10, WAVE, 1)                                                                       \
    UNARY(sin, u35, WAVE, 1)                                                                       \
    UNARY(sinh, u10, MONOTONE, 0)                                                                  \
    UNARY(sinpi, u05, WAVE, 3.1416)                                                                \
    UNARY(tan, u10, TANGENT, 0)                                                                    \
    UNARY(tan, u35, TANGENT, 0)                                                                    \
    UNARY(tanh, u10, MONOTONE, 0)                                                                  \
    UNARY(tgamma, u10, GAMMA, 0)

#define ULPS_u05 0.51
#define ULPS_u10 1.0
#define ULPS_u15 1.5
#define ULPS_u35 3.5

#define DECLARE_UNARY(name, accuracy, curve, slope)                                                \
    float Sleef_cinz_##name##f1_##accuracy##purec(float x);                                        \
    float Sleef_finz_##name##f1_##accuracy##purecfma(float x);                                     \
    double Sleef_cinz_##name##d1_##accuracy##purec(double x);                                      \
    double Sleef_finz_##name##d1_##accuracy##purecfma(double x);
#define DECLARE_BINARY(name, accuracy, curve, slope)                                               \
    float Sleef_cinz_##name##f1_##accuracy##purec(float x, float y);                               \
    float Sleef_finz_##name##f1_##accuracy##purecfma(float x, float y);                            \
    double Sleef_cinz_##name##d1_##accuracy##purec(double x, double y);                            \
    double Sleef_finz_##name##d1_##accuracy##purecfma(double x, double y);
FUNCTIONS(DECLARE_UNARY, DECLARE_BINARY)

#define ENTRY(arity, kind, isa, name, accuracy, curve, slope)                                      \
    {#name "_" #accuracy,                                                                          \
     TWIN_CURVE_##curve,                                                                           \
     slope,                                                                                        \
     ULPS_##accuracy,                                                                              \
     .arity##32 = Sleef_##kind##_##name##f1_##accuracy##isa,                                       \
     .arity##64 = Sleef_##kind##_##name##d1_##accuracy##isa},
#define FUSED_UNARY(...) ENTRY(unary, finz, purecfma, __VA_ARGS__)
#define FUSED_BINARY(...) ENTRY(binary, finz, purecfma, __VA_ARGS__)
#define UNFUSED_UNARY(...) ENTRY(unary, cinz, purec, __VA_ARGS__)
#define UNFUSED_BINARY(...) ENTRY(binary, cinz, purec, __VA_ARGS__)

static const twin_maths_function fused[] = {FUNCTIONS(FUSED_UNARY, FUSED_BINARY)};
static const twin_maths_function unfused[] = {FUNCTIONS(UNFUSED_UNARY, UNFUSED_BINARY)};

static int by_name(const void *name, const void *function)
{
    return strcmp(name, ((const twin_maths_function *)function)->name);
}

const twin_maths_function *twin_maths_find_for(const char *name, bool fuses)
{
    return bsearch(name, fuses ? fused : unfused, TWIN_COUNT(unfused), sizeof *unfused, by_name);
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
