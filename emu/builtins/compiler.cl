/* The __builtin_ functions of GCC and Clang that real kernels call. */

/* Hints. */

long __builtin_expect(long value, long expected)
{
    return value;
}

void __builtin_assume(bool condition)
{
}

void __builtin_unreachable(void)
{
}

/* Bits. */

DECLARE_UNDEFINED_IF(__undefined_if_no_bits, int,
                     "__builtin_clz and __builtin_ctz are undefined for 0; clz and ctz are not")

#define BIT_COUNTS(suffix, Word)                                                                   \
    int __builtin_clz##suffix(Word x)                                                              \
    {                                                                                              \
        return __undefined_if_no_bits((int)__clz(x), x == 0);                                      \
    }                                                                                              \
    int __builtin_ctz##suffix(Word x)                                                              \
    {                                                                                              \
        return __undefined_if_no_bits((int)__ctz(x), x == 0);                                      \
    }                                                                                              \
    int __builtin_ffs##suffix(__signed_of(Word) x)                                                 \
    {                                                                                              \
        return x == 0 ? 0 : (int)__ctz(x) + 1;                                                     \
    }                                                                                              \
    int __builtin_popcount##suffix(Word x)                                                         \
    {                                                                                              \
        return (int)__popcount(x);                                                                 \
    }                                                                                              \
    int __builtin_parity##suffix(Word x)                                                           \
    {                                                                                              \
        return (int)__popcount(x) & 1;                                                             \
    }

BIT_COUNTS(, uint)
BIT_COUNTS(l, ulong)
BIT_COUNTS(ll, ulong)

#define BIT_MOVES(bits, Word)                                                                      \
    __op(rotl) Word __builtin_rotateleft##bits(Word x, Word count);                                \
    Word __builtin_rotateright##bits(Word x, Word count)                                           \
    {                                                                                              \
        return __rotl(x, (Word)-count);                                                            \
    }                                                                                              \
    Word __builtin_bswap##bits(Word x)                                                             \
    {                                                                                              \
        return __reverse_bytes(x);                                                                 \
    }                                                                                              \
    Word __builtin_bitreverse##bits(Word x)                                                        \
    {                                                                                              \
        return __reverse_bits(x);                                                                  \
    }

BIT_MOVES(8, uchar)
BIT_MOVES(16, ushort)
BIT_MOVES(32, uint)
BIT_MOVES(64, ulong)

/* Integer arithmetic. The overflow tests take operands of the result's type. */

int __builtin_abs(int x)
{
    return (int)abs(x);
}

long __builtin_labs(long x)
{
    return (long)abs(x);
}

#define OVERFLOW(name, operator, overflows)                                                        \
    __for(T: INTEGERS, A: WRITABLE_SPACES) bool __builtin_##name##_overflow(T x, T y, A T *out)    \
    {                                                                                              \
        T wrapped = (T)(x operator y);                                                             \
        *out = wrapped;                                                                            \
        return overflows;                                                                          \
    }

OVERFLOW(add, +, wrapped != add_sat(x, y))
OVERFLOW(sub, -, wrapped != sub_sat(x, y))
OVERFLOW(mul, *, __mul_hi(x, y) != (wrapped < 0 ? (T)-1 : (T)0))

/* Floating point: C's names for the built-ins of OpenCL C. */

#define C_NAMES(name, parameters, value)                                                           \
    __for(T: float) T __builtin_##name##f parameters                                               \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    __for(T: double) T __builtin_##name parameters                                                 \
    {                                                                                              \
        return value;                                                                              \
    }
#define C_NAMES_1(name) C_NAMES(name, (T x), name(x))
#define C_NAMES_2(name) C_NAMES(name, (T x, T y), name(x, y))

C_NAMES(inf, (void), (T)__as(float, 0x7f800000))
C_NAMES(huge_val, (void), (T)__as(float, 0x7f800000))
C_NAMES(nan, (const __constant char *payload), nan((__unsigned_of(T))0))
C_NAMES(fma, (T a, T b, T c), fma(a, b, c))
C_NAMES_1(ceil)
C_NAMES_1(cos)
C_NAMES_1(exp)
C_NAMES_1(exp2)
C_NAMES_1(fabs)
C_NAMES_1(floor)
C_NAMES_1(log)
C_NAMES_1(log2)
C_NAMES_1(rint)
C_NAMES_1(round)
C_NAMES_1(sin)
C_NAMES_1(sqrt)
C_NAMES_1(trunc)
C_NAMES_2(copysign)
C_NAMES_2(fmax)
C_NAMES_2(fmin)
C_NAMES_2(fmod)
C_NAMES_2(pow)

#define CLASSIFY(name)                                                                             \
    __for(T: FLOATS) int __builtin_##name(T x)                                                     \
    {                                                                                              \
        return name(x);                                                                            \
    }

CLASSIFY(isfinite)
CLASSIFY(isinf)
CLASSIFY(isnan)
CLASSIFY(isnormal)
CLASSIFY(signbit)

/* Memory. */

__for(A: WRITABLE_SPACES, B: READABLE_SPACES)
A void *__builtin_memcpy(A void *to, const B void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((A uchar *)to)[i] = ((const B uchar *)from)[i];
    }
    return to;
}

__for(A: WRITABLE_SPACES)
A void *__builtin_memset(A void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((A uchar *)to)[i] = (uchar)byte;
    }
    return to;
}
