/* Prepares elementary.h and elementary_double.h for vectors. */
#include "elementary_scalar.h"
#include "lanes_values.h"

#undef TW_REAL
#undef TW_WORD
#undef TW_INT
#undef TW_WIDE
#undef TW_WIDE_WORD
#undef TW_TRUTH
#undef TW_NAMED
#undef TW_SLEEF1
#undef TW_SLEEF2
#undef TW_FMA
#undef TW_WIDE_FMA
#undef TW_SQRT
#undef TW_TO_REAL
#undef TW_LESS
#undef TW_BELOW
#undef TW_LEAST
#undef TW_PICK
#undef TW_EVERY
#undef TW_IN_DOUBLE
#undef TW_WIDE_NAMED
#undef TW_WIDE_SLEEF
#undef TW_WIDE_SLEEF2
#undef TW_WIDE_LESS
#undef TW_WIDE_EVERY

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
#define TW_WIDE_NAMED(name) tw_##name##_hf64
#define TW_WIDE_SLEEF(name, x) tw_math1(hf64, name, u10, x)
#define TW_WIDE_SLEEF2(name, x, y) tw_math2(hf64, name, u10, x, y)
#define TW_WIDE_LESS(a, b) ((hu64)((a) < (b)))
#define TW_WIDE_EVERY(test) tw_all(tw_mask((vu32)(test)))
