/* Atomic functions: the operations, OpenCL C 1.2's functions, and C11's. */

#define SHARED_SPACES __global __local
#define ATOMIC_SPACES SHARED_SPACES GENERIC_SPACE

#define DECLARE_UPDATE(name, operation, types)                                                     \
    __for(T: types, A: ATOMIC_SPACES)                                                              \
    __op(operation) T name(volatile A T *p, T value, int order, int scope);

DECLARE_UPDATE(__exchange, atomic_xchg, int uint long ulong float double)
DECLARE_UPDATE(__fetch_add, atomic_add, int uint long ulong)
DECLARE_UPDATE(__fetch_and, atomic_and, int uint long ulong)
DECLARE_UPDATE(__fetch_or, atomic_or, int uint long ulong)
DECLARE_UPDATE(__fetch_xor, atomic_xor, int uint long ulong)
DECLARE_UPDATE(__fetch_min, atomic_smin, int long)
DECLARE_UPDATE(__fetch_max, atomic_smax, int long)
DECLARE_UPDATE(__fetch_min, atomic_umin, uint ulong)
DECLARE_UPDATE(__fetch_max, atomic_umax, uint ulong)
DECLARE_UPDATE(__fetch_add, atomic_fadd, float double)
DECLARE_UPDATE(__fetch_min, atomic_fmin, float double)
DECLARE_UPDATE(__fetch_max, atomic_fmax, float double)

__for(T: int uint long ulong float double, A: ATOMIC_SPACES)
__op(atomic_load) T __load_atomically(volatile A T *p, int order, int scope);

__for(T: int uint long ulong float double, A: ATOMIC_SPACES)
__op(atomic_store) void __store_atomically(volatile A T *p, T value, int order, int scope);

__for(T: int uint long ulong, A: ATOMIC_SPACES)
__op(atomic_cmpxchg) T __compare_exchange(volatile A T *p, T expected, T wanted, int order,
                                          int scope);

/* OpenCL C 1.2. These order other accesses only with the help of a fence or a barrier. */

#define DEFINE_RELAXED(name, types, update, operand)                                               \
    __for(T: types, A: SHARED_SPACES)                                                              \
    T name(volatile A T *p, T value)                                                               \
    {                                                                                              \
        return update(p, operand, ORDER_LEGACY, SCOPE_DEVICE);                                     \
    }

#define DEFINE_RELAXED_STEP(name, types, step)                                                     \
    __for(T: types, A: SHARED_SPACES)                                                              \
    T name(volatile A T *p)                                                                        \
    {                                                                                              \
        return __fetch_add(p, (T)step, ORDER_LEGACY, SCOPE_DEVICE);                                \
    }

#define DEFINE_BASE_ATOMICS(prefix, types)                                                         \
    DEFINE_RELAXED(prefix##add, types, __fetch_add, value)                                         \
    DEFINE_RELAXED(prefix##sub, types, __fetch_add, -value)                                        \
    DEFINE_RELAXED(prefix##xchg, types, __exchange, value)                                         \
    DEFINE_RELAXED_STEP(prefix##inc, types, 1)                                                     \
    DEFINE_RELAXED_STEP(prefix##dec, types, -1)                                                    \
    __for(T: types, A: SHARED_SPACES)                                                              \
    T prefix##cmpxchg(volatile A T *p, T expected, T wanted)                                       \
    {                                                                                              \
        return __compare_exchange(p, expected, wanted, ORDER_LEGACY, SCOPE_DEVICE);                \
    }

#define DEFINE_EXTENDED_ATOMICS(prefix, types)                                                     \
    DEFINE_RELAXED(prefix##min, types, __fetch_min, value)                                         \
    DEFINE_RELAXED(prefix##max, types, __fetch_max, value)                                         \
    DEFINE_RELAXED(prefix##and, types, __fetch_and, value)                                         \
    DEFINE_RELAXED(prefix##or, types, __fetch_or, value)                                           \
    DEFINE_RELAXED(prefix##xor, types, __fetch_xor, value)

DEFINE_BASE_ATOMICS(atomic_, int uint)
DEFINE_EXTENDED_ATOMICS(atomic_, int uint)
DEFINE_RELAXED(atomic_xchg, float, __exchange, value)

/* Since OpenCL 1.1, every device has the four extensions for 32 bits. */
DEFINE_BASE_ATOMICS(atom_, int uint)
DEFINE_EXTENDED_ATOMICS(atom_, int uint)
#ifdef cl_khr_int64_base_atomics
DEFINE_BASE_ATOMICS(atom_, long ulong)
#endif
#ifdef cl_khr_int64_extended_atomics
DEFINE_EXTENDED_ATOMICS(atom_, long ulong)
#endif

/* C11. */
#if __OPENCL_C_VERSION__ >= 200

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#define ATOMIC_INTEGERS atomic_int atomic_uint atomic_long atomic_ulong
#else
#define ATOMIC_INTEGERS atomic_int atomic_uint
#endif
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics) &&                \
    defined(cl_khr_fp64)
#define ATOMIC_FLOATS atomic_float atomic_double
#else
#define ATOMIC_FLOATS atomic_float
#endif
#define ATOMIC_TYPES ATOMIC_INTEGERS ATOMIC_FLOATS
#ifdef cl_ext_float_atomics
#define ATOMIC_NUMBERS ATOMIC_TYPES
#else
#define ATOMIC_NUMBERS ATOMIC_INTEGERS
#endif

/* A form that leaves out the scope or the order exists only where its default does. */
#if HAS_FEATURE(__opencl_c_atomic_scope_device)
#define WITH_DEFAULT_SCOPE(...) __VA_ARGS__
#else
#define WITH_DEFAULT_SCOPE(...)
#endif
#if HAS_FEATURE(__opencl_c_atomic_scope_device) && HAS_FEATURE(__opencl_c_atomic_order_seq_cst)
#define WITH_DEFAULT_ORDER(...) __VA_ARGS__
#else
#define WITH_DEFAULT_ORDER(...)
#endif

#define UNPARENTHESIZED(...) __VA_ARGS__

/* The three forms of a function. `body` is a statement over `params`, `order` and `scope`. */
#define DEFINE_C11(types, R, name, params, body)                                                   \
    __for(T: types, A: ATOMIC_SPACES)                                                              \
    R name##_explicit(UNPARENTHESIZED params, memory_order order, memory_scope scope)              \
    {                                                                                              \
        body;                                                                                      \
    }                                                                                              \
    WITH_DEFAULT_SCOPE(                                                                            \
        __for(T: types, A: ATOMIC_SPACES)                                                          \
        R name##_explicit(UNPARENTHESIZED params, memory_order order)                              \
        {                                                                                          \
            int scope = SCOPE_DEVICE;                                                              \
            body;                                                                                  \
        })                                                                                         \
    WITH_DEFAULT_ORDER(                                                                            \
        __for(T: types, A: ATOMIC_SPACES)                                                          \
        R name params                                                                              \
        {                                                                                          \
            int order = ORDER_SEQ_CST, scope = SCOPE_DEVICE;                                       \
            body;                                                                                  \
        })

#define HELD __atomic_value(T)
#define HELD_AT(p) ((volatile A HELD *)p)

#define DEFINE_C11_UPDATE(name, types, update, operand)                                            \
    DEFINE_C11(types, HELD, name, (volatile A T *p, HELD value),                                   \
               return update(HELD_AT(p), operand, order, scope))

__for(T: ATOMIC_TYPES, A: ATOMIC_SPACES)
void atomic_init(volatile A T *p, HELD value)
{
    *(A HELD *)p = value;
}

DECLARE_UNDEFINED_IF(__bad_order, int uint long ulong float double,
                     "an atomic that only loads cannot release, and one that only stores cannot acquire")

#define ONLY_LOADED(value, order)                                                                  \
    __bad_order(value, ((order) == ORDER_RELEASE) | ((order) == ORDER_ACQ_REL))
#define ONLY_STORED(value, order)                                                                  \
    __bad_order(value, ((order) == ORDER_ACQUIRE) | ((order) == ORDER_ACQ_REL))

DEFINE_C11(ATOMIC_TYPES, HELD, atomic_load, (volatile A T *p),
           return ONLY_LOADED(__load_atomically(HELD_AT(p), order, scope), order))
DEFINE_C11(ATOMIC_TYPES, void, atomic_store, (volatile A T *p, HELD value),
           __store_atomically(HELD_AT(p), ONLY_STORED(value, order), order, scope))
DEFINE_C11_UPDATE(atomic_exchange, ATOMIC_TYPES, __exchange, value)
DEFINE_C11_UPDATE(atomic_fetch_add, ATOMIC_NUMBERS, __fetch_add, value)
DEFINE_C11_UPDATE(atomic_fetch_sub, ATOMIC_NUMBERS, __fetch_add, -value)
DEFINE_C11_UPDATE(atomic_fetch_min, ATOMIC_NUMBERS, __fetch_min, value)
DEFINE_C11_UPDATE(atomic_fetch_max, ATOMIC_NUMBERS, __fetch_max, value)
DEFINE_C11_UPDATE(atomic_fetch_and, ATOMIC_INTEGERS, __fetch_and, value)
DEFINE_C11_UPDATE(atomic_fetch_or, ATOMIC_INTEGERS, __fetch_or, value)
DEFINE_C11_UPDATE(atomic_fetch_xor, ATOMIC_INTEGERS, __fetch_xor, value)

DEFINE_C11(atomic_flag, bool, atomic_flag_test_and_set, (volatile A T *p),
           return __exchange((volatile A int *)p, 1, order, scope) != 0)
DEFINE_C11(atomic_flag, void, atomic_flag_clear, (volatile A T *p),
           __store_atomically((volatile A int *)p, ONLY_STORED(0, order), order, scope))

/* Compares bits, not values, so a NaN can equal itself and the two zeros differ. */
__for(T: int uint long ulong float double, A: ATOMIC_SPACES, E: WRITABLE_SPACES)
bool __replace_expected(volatile A T *p, E T *expected, T wanted, int order, int scope)
{
    __unsigned_of(T) before = __as(__unsigned_of(T), *expected);
    __unsigned_of(T) found = __compare_exchange((volatile A __unsigned_of(T) *)p, before,
                                                __as(__unsigned_of(T), wanted), order, scope);
    if (found != before) {
        *expected = __as(T, found);
    }
    return found == before;
}

/* The order for success serves a failure too, whose own may be no stronger. */
#define DEFINE_COMPARE_EXCHANGE(name)                                                              \
    __for(T: ATOMIC_TYPES, A: ATOMIC_SPACES, E: WRITABLE_SPACES)                                   \
    bool name##_explicit(volatile A T *p, E HELD *expected, HELD wanted, memory_order success,     \
                         memory_order failure, memory_scope scope)                                 \
    {                                                                                              \
        wanted = ONLY_LOADED(wanted, failure);                                                     \
        return __replace_expected(HELD_AT(p), expected, wanted, success, scope);                   \
    }                                                                                              \
    WITH_DEFAULT_SCOPE(                                                                            \
        __for(T: ATOMIC_TYPES, A: ATOMIC_SPACES, E: WRITABLE_SPACES)                               \
        bool name##_explicit(volatile A T *p, E HELD *expected, HELD wanted,                       \
                             memory_order success, memory_order failure)                           \
        {                                                                                          \
            wanted = ONLY_LOADED(wanted, failure);                                                 \
            return __replace_expected(HELD_AT(p), expected, wanted, success, SCOPE_DEVICE);        \
        })                                                                                         \
    WITH_DEFAULT_ORDER(                                                                            \
        __for(T: ATOMIC_TYPES, A: ATOMIC_SPACES, E: WRITABLE_SPACES)                               \
        bool name(volatile A T *p, E HELD *expected, HELD wanted)                                  \
        {                                                                                          \
            return __replace_expected(HELD_AT(p), expected, wanted, ORDER_SEQ_CST, SCOPE_DEVICE);  \
        })

DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_strong)
DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_weak)

#endif
