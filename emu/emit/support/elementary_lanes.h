/* Prepares elementary.h for a vector of floats. */
#include "lanes_values.h"
#include "maths.h"

#define TW_REAL vf32
#define TW_WORD vu32
#define TW_INT vi32
#define TW_WIDE hf64
#define TW_WIDE_WORD hu64
#define TW_TRUTH vmask
#define TW_NAMED(name) tw_##name##_vf32
#define TW_SLEEF1(name, x) tw_math1(vf32, name, u10, x)
#define TW_SLEEF2(name, accuracy, x, y) tw_math2(vf32, name, accuracy, x, y)
#define TW_FMA tw_fma_vf32
#define TW_WIDE_FMA tw_fma_hf64
#define TW_SQRT tw_sqrt_vf32
#define TW_TO_REAL(x) tw_convert((vi32)(x), vf32)
#define TW_LESS(a, b) tw_test(vf32, lt, a, <, b)
#define TW_BELOW(a, b) tw_test(vu32, lt, a, <, b)
#define TW_LEAST tw_umin_vu32
#define TW_PICK tw_select_vf32
#define TW_EVERY tw_all
#define TW_IN_DOUBLE(function, a, b, c)                                                            \
    ({                                                                                             \
        vf64 p = tw_widen(vf64, wf64, a), q = tw_widen(vf64, wf64, b);                             \
        vf64 r = tw_widen(vf64, wf64, c);                                                          \
        vf64 both = {function(p.lo, q.lo, r.lo), function(p.hi, q.hi, r.hi)};                      \
        tw_narrow(vf32, vf64, wf64, both);                                                         \
    })
