/* The relational functions. As with the operators, true is 1 for scalars and -1 for vectors. */

#define RELATION(name, parameters, holds)                                                          \
    __for(T: FLOATS) int name parameters                                                           \
    {                                                                                              \
        return holds;                                                                              \
    }                                                                                              \
    __for(T: FLOATING_V) __signed_of(T) name parameters                                            \
    {                                                                                              \
        return holds;                                                                              \
    }

#define INFINITE ((T)(__scalar(T))INFINITY)
#define LEAST_NORMAL ((T)(__scalar(T))BY_PRECISION(__scalar(T), 0x1p-14, 0x1p-126, 0x1p-1022))

RELATION(isequal, (T x, T y), x == y)
RELATION(isnotequal, (T x, T y), x != y)
RELATION(isgreater, (T x, T y), x > y)
RELATION(isgreaterequal, (T x, T y), x >= y)
RELATION(isless, (T x, T y), x < y)
RELATION(islessequal, (T x, T y), x <= y)
RELATION(islessgreater, (T x, T y), x < y || x > y)
RELATION(isordered, (T x, T y), x == x && y == y)
RELATION(isunordered, (T x, T y), x != x || y != y)
RELATION(isfinite, (T x), fabs(x) < INFINITE)
RELATION(isinf, (T x), fabs(x) == INFINITE)
RELATION(isnan, (T x), x != x)
RELATION(isnormal, (T x), (fabs(x) >= LEAST_NORMAL) & (fabs(x) < INFINITE))
RELATION(signbit, (T x), __as(__signed_of(T), x) < (__signed_of(T))0)

/* These two look at the top bit, of a scalar too. */
#define OF_TOP_BITS(name, operator)                                                                \
    __for(T: SIGNED_N) int name(T x)                                                               \
    {                                                                                              \
        int result = x[0] < 0;                                                                     \
        __repeat (I, __components(T) - 1) {                                                        \
            result = result operator x[I + 1] < 0;                                                 \
        }                                                                                          \
        return result;                                                                             \
    }

OF_TOP_BITS(any, |)
OF_TOP_BITS(all, &)

__for(T: INTEGER_N) __each
T bitselect(T a, T b, T mask)
{
    return (T)((a & ~mask) | (b & mask));
}

__for(T: FLOATING_N)
T bitselect(T a, T b, T mask)
{
    return __as(T, bitselect(__as(__signed_of(T), a), __as(__signed_of(T), b),
                             __as(__signed_of(T), mask)));
}

/* As with ?:, a scalar condition counts if it is not 0, and a vector's by its top bit. */
__for(T: ANY_N)
T select(T a, T b, __signed_of(T) condition)
{
    return condition ? b : a;
}

__for(T: ANY_N)
T select(T a, T b, __unsigned_of(T) condition)
{
    return __as(__signed_of(T), condition) ? b : a;
}
