/* Asynchronous copies. Each work-item copies its share at once, and the wait is a barrier, so the
 * checks see a race wherever a kernel touches either side of a copy before it has waited. An event
 * therefore carries nothing. */

/* A 3-vector is copied as a 4-vector. Its fourth component goes as a struct, since copying one is no
 * use of what is unset in it. */
#define DEFINE_ASYNC_COPY(TO, FROM, to_stride, from_stride)                                        \
    __for(T: ANY_N)                                                                                \
    event_t async_work_group_strided_copy(TO T *to, const FROM T *from, size_t count,              \
                                          size_t stride, event_t event)                            \
    {                                                                                              \
        for (size_t i = __local_linear_id(); i < count; i += __work_group_size()) {                \
            TO T *target = to + i * to_stride;                                                     \
            const FROM T *source = from + i * from_stride;                                         \
            *target = *source;                                                                     \
            __if (__components(T) == 3) {                                                          \
                typedef struct { __scalar(T) value; } padding;                                     \
                ((TO padding *)target)[3] = ((const FROM padding *)source)[3];                     \
            }                                                                                      \
        }                                                                                          \
        return event;                                                                              \
    }                                                                                              \
    __for(T: ANY_N)                                                                                \
    event_t async_work_group_copy(TO T *to, const FROM T *from, size_t count, event_t event)       \
    {                                                                                              \
        return async_work_group_strided_copy(to, from, count, (size_t)1, event);                   \
    }

DEFINE_ASYNC_COPY(__local, __global, 1, stride)
DEFINE_ASYNC_COPY(__global, __local, stride, 1)

__for(A: __private GENERIC_SPACE)
void wait_group_events(int count, A event_t *events)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

/* Only a hint, and the host's caches prefetch by themselves. */
__for(T: ANY_N)
void prefetch(const __global T *p, size_t count)
{
}
