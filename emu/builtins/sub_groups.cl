/* Sub-group functions, Khronos's and Intel's, over the macros of collectives.cl. A sub-group is a
 * run of consecutive linear local ids, and the last one of a work-group may be partial. */

#if HAS_SUB_GROUPS

__op(max_sub_group_size) uint get_max_sub_group_size(void);
__op(sub_group_barrier) void __sub_group_barrier(cl_mem_fence_flags flags);

void sub_group_barrier(cl_mem_fence_flags flags)
{
    __same_in_sub_group((uint)flags);
    __sub_group_barrier(flags);
}

uint get_sub_group_id(void)
{
    return __local_linear_id() / get_max_sub_group_size();
}

uint get_sub_group_local_id(void)
{
    return __local_linear_id() % get_max_sub_group_size();
}

uint get_sub_group_size(void)
{
    uint first = get_sub_group_id() * get_max_sub_group_size();
    return __min(get_max_sub_group_size(), __work_group_size() - first);
}

uint get_num_sub_groups(void)
{
    return (__work_group_size() - 1) / get_max_sub_group_size() + 1;
}

#if __OPENCL_C_VERSION__ >= 200

uint get_enqueued_num_sub_groups(void)
{
    size_t size = __enqueued_local_size(0) * __enqueued_local_size(1) * __enqueued_local_size(2);
    return ((uint)size - 1) / get_max_sub_group_size() + 1;
}

void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    if (scope != memory_scope_sub_group) {
        __fence(flags, ORDER_RELEASE, scope);
    }
    sub_group_barrier(flags);
    if (scope != memory_scope_sub_group) {
        __fence(flags, ORDER_ACQUIRE, scope);
    }
}

#endif

#ifdef cl_khr_subgroup_extended_types
#define SUB_GROUP_TYPES SCALARS
#define BROADCAST_TYPES ANY_N
#else
#define SUB_GROUP_TYPES COLLECTIVE_TYPES
#define BROADCAST_TYPES COLLECTIVE_TYPES
#endif

DEFINE_COLLECTIVES(sub_group, SUB_GROUP_TYPES, get_sub_group_local_id(), get_sub_group_size(),
                   __sub_group_barrier, __same_in_sub_group(0),
                   INPUT_SLOT(__scratch(), __local_linear_id()) = __absent_member(x, true))

/* `source` is an expression of the parameter `index`. */
#define DEFINE_SHUFFLE(name, types, source)                                                        \
    __for(T: types) __each                                                                         \
    T name(T x, uint index)                                                                        \
    {                                                                                              \
        return __sub_group_exchange(x, source);                                                    \
    }

__for(T: BROADCAST_TYPES) __each
T sub_group_broadcast(T x, uint index)
{
    __same_in_sub_group(index);
    return __sub_group_exchange(x, index);
}

#ifdef cl_khr_subgroup_shuffle
DEFINE_SHUFFLE(sub_group_shuffle, SCALARS, index)
DEFINE_SHUFFLE(sub_group_shuffle_xor, SCALARS, get_sub_group_local_id() ^ index)
#endif

#ifdef cl_khr_subgroup_shuffle_relative
DEFINE_SHUFFLE(sub_group_shuffle_up, SCALARS, get_sub_group_local_id() - index)
DEFINE_SHUFFLE(sub_group_shuffle_down, SCALARS, get_sub_group_local_id() + index)
#endif

#ifdef cl_khr_subgroup_rotate

__for(T: SCALARS)
T sub_group_clustered_rotate(T x, int delta, uint cluster_size)
{
    __same_in_sub_group(delta);
    uint self = get_sub_group_local_id();
    uint offset = (self + (uint)delta) % cluster_size;
    return __sub_group_exchange(x, self - self % cluster_size + offset);
}

__for(T: SCALARS)
T sub_group_rotate(T x, int delta)
{
    return sub_group_clustered_rotate(x, delta, get_max_sub_group_size());
}

#endif

#ifdef cl_intel_subgroups

DEFINE_SHUFFLE(intel_sub_group_shuffle, ANY_N, index)
DEFINE_SHUFFLE(intel_sub_group_shuffle_xor, ANY_N, get_sub_group_local_id() ^ index)

/* Element `index` of the sub-group's `low` values followed by its `high` ones. */
__for(T: SCALARS)
T __shuffle_two(T low, T high, uint index)
{
    bool is_low = index < get_max_sub_group_size();
    uint source = is_low ? index : index - get_max_sub_group_size();
    T from_low = __sub_group_exchange(low, source);
    T from_high = __sub_group_exchange(high, source);
    return is_low ? from_low : from_high;
}

__for(T: ANY_N) __each
T intel_sub_group_shuffle_down(T current, T next, uint delta)
{
    return __shuffle_two(current, next, get_sub_group_local_id() + delta);
}

__for(T: ANY_N) __each
T intel_sub_group_shuffle_up(T previous, T current, uint delta)
{
    uint index = get_max_sub_group_size() + get_sub_group_local_id() - delta;
    return __shuffle_two(previous, current, index);
}

__unsupported("sub-group block reads and writes on images") void __image_block(void);

#ifdef cl_intel_subgroup_local_block_io
#define BLOCK_SPACES __global __local
#else
#define BLOCK_SPACES __global
#endif

__for(A: BLOCK_SPACES) __op(same_in_sub_group, "block read or write")
void __same_block(const A void *p);

/* A block holds the first component of every work-item, then the second, and so on. */
#define DEFINE_BLOCK_ACCESS(suffix, S, N)                                                          \
    __for(A: BLOCK_SPACES)                                                                         \
    __vector(S, N) intel_sub_group_block_read##suffix(const A S *p)                                \
    {                                                                                              \
        __vector(S, N) data;                                                                       \
        __same_block(p);                                                                           \
        __repeat (I, N) {                                                                          \
            data[I] = p[get_sub_group_local_id() + I * get_max_sub_group_size()];                  \
        }                                                                                          \
        return data;                                                                               \
    }                                                                                              \
    __for(A: BLOCK_SPACES)                                                                         \
    void intel_sub_group_block_write##suffix(A S *p, __vector(S, N) data)                          \
    {                                                                                              \
        __same_block(p);                                                                           \
        __repeat (I, N) {                                                                          \
            p[get_sub_group_local_id() + I * get_max_sub_group_size()] = data[I];                  \
        }                                                                                          \
    }                                                                                              \
    __for(Q: READABLE_IMAGES)                                                                      \
    __vector(S, N) intel_sub_group_block_read##suffix(Q image2d_t image, int2 at)                  \
    {                                                                                              \
        __image_block();                                                                           \
        return 0;                                                                                  \
    }                                                                                              \
    __for(Q: WRITABLE_IMAGES)                                                                      \
    void intel_sub_group_block_write##suffix(Q image2d_t image, int2 at, __vector(S, N) data)      \
    {                                                                                              \
        __image_block();                                                                           \
    }

#define DEFINE_BLOCK_WIDTHS(suffix, S)                                                             \
    DEFINE_BLOCK_ACCESS(suffix, S, 1)                                                              \
    DEFINE_BLOCK_ACCESS(suffix##2, S, 2)                                                           \
    DEFINE_BLOCK_ACCESS(suffix##4, S, 4)                                                           \
    DEFINE_BLOCK_ACCESS(suffix##8, S, 8)

DEFINE_BLOCK_WIDTHS(, uint)
#if defined(cl_intel_subgroups_char) || defined(cl_intel_subgroups_short) ||                       \
    defined(cl_intel_subgroups_long)
DEFINE_BLOCK_WIDTHS(_ui, uint)
#endif
#ifdef cl_intel_subgroups_char
DEFINE_BLOCK_WIDTHS(_uc, uchar)
DEFINE_BLOCK_ACCESS(_uc16, uchar, 16)
#endif
#ifdef cl_intel_subgroups_short
DEFINE_BLOCK_WIDTHS(_us, ushort)
#endif
#ifdef cl_intel_subgroups_long
DEFINE_BLOCK_WIDTHS(_ul, ulong)
#endif

#endif
#endif
