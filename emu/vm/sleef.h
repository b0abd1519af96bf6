/* The list of SLEEF's functions that the built-ins use. */
#ifndef TWIN_EMU_VM_SLEEF_H
#define TWIN_EMU_VM_SLEEF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the order of their names, with the accuracy last. */
#define TWIN_SLEEF_FUNCTIONS(UNARY, BINARY)                                                        \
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

#endif
