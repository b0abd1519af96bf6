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

/* A double is rounded once, never by way of float. The aligned forms go through a pointer to the
 * whole vector, which states the alignment that they require and gives a 3-vector the room of four.
 */
#define DEFINE_VSTORE_HALF(suffix, N, round)                                                       \
    __for(S: float double, A: WRITABLE_SPACES)                                                     \
    void vstore_half##suffix(__vector(S, N) data, size_t offset, A half *p)                        \
    {                                                                                              \
        __repeat (I, N) {                                                                          \
            (p + offset * N)[I] = round((half)data[I], data[I]);                                   \
        }                                                                                          \
    }                                                                                              \
    __for(S: float double, A: WRITABLE_SPACES)                                                     \
    void vstorea_half##suffix(__vector(S, N) data, size_t offset, A half *p)                       \
    {                                                                                              \
        __vector(half, N) halves;                                                                  \
        __repeat (I, N) {                                                                          \
            halves[I] = round((half)data[I], data[I]);                                             \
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
    DEFINE_VSTORE_HALF(suffix, N, __round_rte)                                                     \
    DEFINE_VSTORE_HALF(suffix##_rte, N, __round_rte)                                               \
    DEFINE_VSTORE_HALF(suffix##_rtz, N, __round_rtz)                                               \
    DEFINE_VSTORE_HALF(suffix##_rtp, N, __round_rtp)                                               \
    DEFINE_VSTORE_HALF(suffix##_rtn, N, __round_rtn)

DEFINE_HALF_ACCESS(, 1)
DEFINE_HALF_ACCESS(2, 2)
DEFINE_HALF_ACCESS(3, 3)
DEFINE_HALF_ACCESS(4, 4)
DEFINE_HALF_ACCESS(8, 8)
DEFINE_HALF_ACCESS(16, 16)
