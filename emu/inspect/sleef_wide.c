/* SLEEF's functions on AVX2 vectors. The whole file is compiled for AVX2, since Clang passes
 * vectors as the file's options say, whatever a function's attributes do. */
#include "emu/inspect/sleef.h"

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
TWIN_SLEEF_FUNCTIONS(DECLARE_WIDE_UNARY, DECLARE_WIDE_BINARY)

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
} wide[] = {TWIN_SLEEF_FUNCTIONS(WIDE_UNARY, WIDE_BINARY)};

typedef union vector {
    singles narrow;
    doubles broad;
    uint32_t bits32[8];
    uint64_t bits64[4];
} vector;

/* `at` lists as many elements as a vector has. */
static void call_wide(const struct wide_function *f, bool is_single, const uint64_t *x,
                      const uint64_t *y, const uint8_t *at, uint64_t *out)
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

void twin_sleef_call_wide(size_t index, bool is_single, const uint64_t *x, const uint64_t *y,
                          uint64_t chosen, uint64_t *out)
{
    while (chosen) {
        /* A vector that is not full repeats its last element. */
        uint8_t at[8] = {0};
        for (int i = 0; i < (is_single ? 8 : 4); i++) {
            at[i] = chosen ? (uint8_t)__builtin_ctzll(chosen) : at[i - 1];
            chosen &= chosen - 1;
        }
        call_wide(&wide[index], is_single, x, y, at, out);
    }
}

#endif
