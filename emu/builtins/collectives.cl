/* Broadcasts, votes, reductions and scans over a work-group or a sub-group.
 *
 * Each work-item has two slots of scratch memory, which fit any scalar. It writes only its own
 * input slot, and reads only its own result slot; the others' are touched between two barriers. So
 * one collective can follow another of any scope or type without a race. The barriers have no
 * flags, since a collective orders none of the kernel's own accesses. */

#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups) || defined(cl_intel_subgroups)
#define HAS_SUB_GROUPS 1
#else
#define HAS_SUB_GROUPS 0
#endif

#if HAS_SUB_GROUPS || HAS_FEATURE(__opencl_c_work_group_collective_functions)

#define COLLECTIVE_TYPES int uint long ulong FLOATS

#define SLOT_PAIR_BYTES 16
#define INPUT_SLOT(slots, member) (*(__local T *)(slots + (member) * SLOT_PAIR_BYTES))
#define RESULT_SLOT(slots, member) (*(__local T *)(slots + (member) * SLOT_PAIR_BYTES + 8))

#define COMBINE_ADD 0
#define COMBINE_MIN 1
#define COMBINE_MAX 2

#define FOLD_REDUCE 0
#define FOLD_INCLUSIVE 1
#define FOLD_EXCLUSIVE 2

__op(scratch) __local uchar *__scratch(void);

__op(same_in_group, "broadcast") void __same_work_item(uint id);
__for(T: uint int) __op(same_in_sub_group, "sub-group function") void __same_in_sub_group(T x);

DECLARE_UNDEFINED_IF(__absent_member, SCALARS,
                     "a shuffle names a work-item that does not take part in it")
DECLARE_UNDEFINED_IF(__no_such_member, SCALARS,
                     "a broadcast or shuffle names a work-item that its group does not have")

__for(T: SCALARS)
T __combine(int how, T a, T b)
{
    __if (__is_float(T)) {
        return how == COMBINE_ADD ? (T)(a + b) : how == COMBINE_MIN ? fmin(a, b) : fmax(a, b);
    } else {
        return how == COMBINE_ADD ? (T)(a + b) : how == COMBINE_MIN ? __min(a, b) : __max(a, b);
    }
}

/* What an exclusive scan gives its first work-item. Only the type of `like` matters. */
__for(T: SCALARS)
T __identity(int how, T like)
{
    __if (__is_float(T)) {
        T highest = (T)__as(float, 0x7f800000), lowest = (T)__as(float, 0xff800000);
        return how == COMBINE_ADD ? (T)0 : how == COMBINE_MIN ? highest : lowest;
    } else {
        T lowest = __is_signed(T) ? (T)(1ul << (8 * sizeof(T) - 1)) : (T)0;
        return how == COMBINE_ADD ? (T)0 : how == COMBINE_MIN ? (T)~lowest : lowest;
    }
}

/* A device may add floats in any order. Each addition, its own and ours, is off by at most half an
 * epsilon of `magnitude`, the sum of the terms' absolute values. Two terms have only one order. */
__for(T: SCALARS)
T __in_any_order(int how, T total, uint terms, double magnitude)
{
    __if (__is_float(T)) {
        float epsilon = sizeof(T) == 2 ? 0x1p-10f : sizeof(T) == 4 ? 0x1p-23f : 0x1p-52f;
        uint additions = how == COMBINE_ADD && terms > 2 ? terms - 1 : 0;
        return __abs_error(total, additions ? (T)(magnitude * additions * epsilon) : (T)0);
    } else {
        return total;
    }
}

/* The first member's part: fills every result slot from the input slots. `x` is its own input. */
__for(T: SCALARS) __outline
void __fold_slots(__local uchar *slots, uint members, int fold, int how, T x)
{
    T total = x, noted = __identity(how, x);
    double magnitude = 0;
    for (uint i = 0; i < members; i++) {
        T term = INPUT_SLOT(slots, i), before = noted;
        total = i == 0 ? term : __combine(how, total, term);
        __if (__is_float(T)) {
            magnitude += __fabs((double)term);
        }
        noted = __in_any_order(how, total, i + 1, magnitude);
        RESULT_SLOT(slots, i) = fold == FOLD_EXCLUSIVE ? before : noted;
    }
    for (uint i = 0; fold == FOLD_REDUCE && i < members; i++) {
        RESULT_SLOT(slots, i) = noted;
    }
}

/* True may be any value but zero. One note spans at most half of the integers. */
int __vote(int outcome)
{
    int half_way = __either(0, outcome * 0x7fffffff);
    return outcome + half_way + half_way;
}

#define DEFINE_FOLD(name, types, folder, fold, how)                                                \
    __for(T: types)                                                                                \
    T name(T x)                                                                                    \
    {                                                                                              \
        return folder(x, fold, how);                                                               \
    }

#define DEFINE_FOLDS(prefix, types, folder, fold)                                                  \
    DEFINE_FOLD(prefix##_add, types, folder, fold, COMBINE_ADD)                                    \
    DEFINE_FOLD(prefix##_min, types, folder, fold, COMBINE_MIN)                                    \
    DEFINE_FOLD(prefix##_max, types, folder, fold, COMBINE_MAX)

/* The collectives of `group`, which is `members` consecutive work-items that meet at `wait`, and in
 * which the caller is number `member`. Also __<group>_exchange, which gives each member the value
 * of the one that it names. All must reach the statement `enter`, and `leave` follows the last use of
 * the input slots. */
#define DEFINE_COLLECTIVES(group, types, member, members, wait, enter, leave)                      \
    __for(T: SCALARS)                                                                              \
    T __##group##_exchange(T x, uint source)                                                       \
    {                                                                                              \
        uint self = __local_linear_id();                                                           \
        bool missing = source >= members;                                                          \
        INPUT_SLOT(__scratch(), self) = x;                                                         \
        wait(0);                                                                                   \
        T value = INPUT_SLOT(__scratch(), missing ? self : self - member + source);                \
        wait(0);                                                                                   \
        leave;                                                                                     \
        return __no_such_member(value, missing);                                                   \
    }                                                                                              \
    __for(T: SCALARS)                                                                              \
    T __##group##_fold(T x, int fold, int how)                                                     \
    {                                                                                              \
        __local uchar *own = __scratch() + __local_linear_id() * SLOT_PAIR_BYTES;                  \
        enter;                                                                                     \
        INPUT_SLOT(own, 0) = x;                                                                    \
        wait(0);                                                                                   \
        if (member == 0) {                                                                         \
            __fold_slots(own, members, fold, how, x);                                              \
        }                                                                                          \
        wait(0);                                                                                   \
        leave;                                                                                     \
        return RESULT_SLOT(own, 0);                                                                \
    }                                                                                              \
    int group##_all(int predicate)                                                                 \
    {                                                                                              \
        return __vote(__##group##_fold((int)(predicate != 0), FOLD_REDUCE, COMBINE_MIN));          \
    }                                                                                              \
    int group##_any(int predicate)                                                                 \
    {                                                                                              \
        return __vote(__##group##_fold((int)(predicate != 0), FOLD_REDUCE, COMBINE_MAX));          \
    }                                                                                              \
    DEFINE_FOLDS(group##_reduce, types, __##group##_fold, FOLD_REDUCE)                             \
    DEFINE_FOLDS(group##_scan_inclusive, types, __##group##_fold, FOLD_INCLUSIVE)                  \
    DEFINE_FOLDS(group##_scan_exclusive, types, __##group##_fold, FOLD_EXCLUSIVE)

#endif

#if HAS_FEATURE(__opencl_c_work_group_collective_functions)

DEFINE_COLLECTIVES(work_group, COLLECTIVE_TYPES, __local_linear_id(), __work_group_size(), barrier,
                   (void)0, (void)0)

__for(T: COLLECTIVE_TYPES)
T work_group_broadcast(T value, size_t x, size_t y, size_t z)
{
    bool inside = x < get_local_size(0) && y < get_local_size(1) && z < get_local_size(2);
    uint source = (uint)((z * get_local_size(1) + y) * get_local_size(0) + x);
    __same_work_item(inside ? source : __work_group_size());
    return __work_group_exchange(value, inside ? source : __work_group_size());
}

__for(T: COLLECTIVE_TYPES)
T work_group_broadcast(T value, size_t x, size_t y)
{
    return work_group_broadcast(value, x, y, (size_t)0);
}

__for(T: COLLECTIVE_TYPES)
T work_group_broadcast(T value, size_t x)
{
    return work_group_broadcast(value, x, (size_t)0, (size_t)0);
}

#endif
