/* Vector loads and stores, and those that keep floats in memory as halves. */

/* These need only their components' alignment. */
#define DEFINE_VLOAD_VSTORE(N)                                                                     \
    __for(S: SCALARS, A: READABLE_SPACES)                                                          \
    __vector(S, N) vload##N(size_t offset, const A S *p)                                           \
    {                                                                                              \
        const A S *first = p + offset * N;                                                         \
        __vector(S, N) data;                                                                       \
        __repeat (I, N) {                                                                          \
            data[I] = first[I];                                                                    \
        }                                                                                          \
        return data;                                                                               \
    }                                                                                              \
    __for(S: SCALARS, A: WRITABLE_SPACES)                                                          \
    void vstore##N(__vector(S, N) data, size_t offset, A S *p)                                     \
    {                                                                                              \
        A S *first = p + offset * N;                                                               \
        __repeat (I, N) {                                                                          \
            first[I] = data[I];                                                                    \
        }                                                                                          \
    }

DEFINE_VLOAD_VSTORE(2)
DEFINE_VLOAD_VSTORE(3)
DEFINE_VLOAD_VSTORE(4)
DEFINE_VLOAD_VSTORE(8)
DEFINE_VLOAD_VSTORE(16)

/* Rounding to half. The conversion operation rounds to nearest, once, from either type; a directed
 * mode then takes one step back if that went the wrong way. Adjacent halves of one sign have
 * adjacent bits, from zero to infinity. */

__for(S: float double)
half __stored_half_rte(S x)
{
    return (half)x;
}

__for(S: float double)
half __stored_half_rtz(S x)
{
    half nearest = (half)x;
    return __as(half, (ushort)(__as(ushort, nearest) - (__fabs((S)nearest) > __fabs(x))));
}

__for(S: float double)
half __stored_half_rtp(S x)
{
    half nearest = (half)x;
    int up = x < 0 ? -1 : 1;
    return __as(half, (ushort)(__as(ushort, nearest) + ((S)nearest < x ? up : 0)));
}

__for(S: float double)
half __stored_half_rtn(S x)
{
    half nearest = (half)x;
    int down = x < 0 ? 1 : -1;
    return __as(half, (ushort)(__as(ushort, nearest) + ((S)nearest > x ? down : 0)));
}

/* The aligned forms go through a pointer to the whole vector, which states the alignment that they
 * require and gives a 3-vector the room of four. */
#define DEFINE_VSTORE_HALF(suffix, N, round)                                                       \
    __for(S: float double, A: WRITABLE_SPACES)                                                     \
    void vstore_half##suffix(__vector(S, N) data, size_t offset, A half *p)                        \
    {                                                                                              \
        __repeat (I, N) {                                                                          \
            (p + offset * N)[I] = round(data[I]);                                                  \
        }                                                                                          \
    }                                                                                              \
    __for(S: float double, A: WRITABLE_SPACES)                                                     \
    void vstorea_half##suffix(__vector(S, N) data, size_t offset, A half *p)                       \
    {                                                                                              \
        __vector(half, N) halves;                                                                  \
        __repeat (I, N) {                                                                          \
            halves[I] = round(data[I]);                                                            \
        }                                                                                          \
        ((A __vector(half, N) *)p)[offset] = halves;                                               \
    }

#define DEFINE_HALF_ACCESS(suffix, N)                                                              \
    __for(A: READABLE_SPACES)                                                                      \
    __vector(float, N) vload_half##suffix(size_t offset, const A half *p)                          \
    {                                                                                              \
        __vector(float, N) data;                                                                   \
        __repeat (I, N) {                                                                          \
            data[I] = (float)(p + offset * N)[I];                                                  \
        }                                                                                          \
        return data;                                                                               \
    }                                                                                              \
    __for(A: READABLE_SPACES)                                                                      \
    __vector(float, N) vloada_half##suffix(size_t offset, const A half *p)                         \
    {                                                                                              \
        return __convert(__vector(float, N), ((const A __vector(half, N) *)p)[offset]);            \
    }                                                                                              \
    DEFINE_VSTORE_HALF(suffix, N, __stored_half_rte)                                               \
    DEFINE_VSTORE_HALF(suffix##_rte, N, __stored_half_rte)                                         \
    DEFINE_VSTORE_HALF(suffix##_rtz, N, __stored_half_rtz)                                         \
    DEFINE_VSTORE_HALF(suffix##_rtp, N, __stored_half_rtp)                                         \
    DEFINE_VSTORE_HALF(suffix##_rtn, N, __stored_half_rtn)

DEFINE_HALF_ACCESS(, 1)
DEFINE_HALF_ACCESS(2, 2)
DEFINE_HALF_ACCESS(3, 3)
DEFINE_HALF_ACCESS(4, 4)
DEFINE_HALF_ACCESS(8, 8)
DEFINE_HALF_ACCESS(16, 16)
