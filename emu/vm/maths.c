/* The functions of SLEEF that the built-ins use, and the shapes of their graphs. */
#include "emu/vm/compute.h"
#include "emu/vm/sleef.h"

#ifdef __x86_64__
#define TW_HAS_FMA 0
#endif
#include "emu/emit/support/maths.h"

#include <math.h>
#include <stdlib.h>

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
TWIN_SLEEF_FUNCTIONS(DECLARE_UNARY, DECLARE_BINARY)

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

static const twin_maths_function fused[] = {TWIN_SLEEF_FUNCTIONS(FUSED_UNARY, FUSED_BINARY)};
static const twin_maths_function unfused[] = {TWIN_SLEEF_FUNCTIONS(UNFUSED_UNARY, UNFUSED_BINARY)};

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

/* SLEEF's NaN has all bits set. The bounds know a computed NaN by its lack of a payload. */
double twin_maths_call(const twin_maths_function *function, twin_ir_type type, double x, double y)
{
    double result;
    if (type == TWIN_IR_F32) {
        result = function->unary32 ? function->unary32((float)x)
                                   : function->binary32((float)x, (float)y);
    } else {
        result = function->unary64 ? function->unary64(x) : function->binary64(x, y);
    }
    return isnan(result) ? NAN : result;
}
