/* Asynchronous copies. Each work-item copies its share at once, and the wait holds the group until
 * all have. The operations here tell the checks what the specification promises, which is less:
 * see emu/sanitize/async_copies.c. */

__for(A: __local __global) __op(async_from, "async copy")
void __async_from(const A void *from, size_t count, size_t stride, uint size);
__for(A: __local __global) __op(async_to, "async copy")
void __async_to(A void *to, size_t count, size_t stride, uint size);
__op(async_event, "async copy") event_t __async_event(event_t event);
__op(same_in_group, "wait for async copies") void __async_count(int count);
__op(async_wait, "wait for async copies") void __async_wait(event_t event);

/* A 3-vector is copied as a 4-vector. Its fourth component goes as a struct, since copying one is no
 * use of what is unset in it. */
#define DEFINE_ASYNC_COPY(TO, FROM, to_stride, from_stride)                                        \
    __for(T: ANY_N)                                                                                \
    event_t async_work_group_strided_copy(TO T *to, const FROM T *from, size_t count,              \
                                          size_t stride, event_t event)                            \
    {                                                                                              \
        __async_from(from, count, (size_t)from_stride, (uint)sizeof(T));                           \
        __async_to(to, count, (size_t)to_stride, (uint)sizeof(T));                                 \
        for (size_t i = __local_linear_id(); i < count; i += __work_group_size()) {                \
            TO T *target = to + i * to_stride;                                                     \
            const FROM T *source = from + i * from_stride;                                         \
            *target = *source;                                                                     \
            __if (__components(T) == 3) {                                                          \
                typedef struct { __scalar(T) value; } padding;                                     \
                ((TO padding *)target)[3] = ((const FROM padding *)source)[3];                     \
            }                                                                                      \
        }                                                                                          \
        return __async_event(event);                                                               \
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
    __async_count(count);
    for (int i = 0; i < count; i++) {
        __async_wait(events[i]);
    }
    barrier(0);
}

/* Only a hint, and the host's caches prefetch by themselves. */
__for(T: ANY_N)
void prefetch(const __global T *p, size_t count)
{
}
