/* Put before a kernel's source, this makes one device act as another that is just as correct.
 *   -DUNFUSED     rounds every product
 *   -DORDER=1, 2  runs the groups and their work-items backwards, or starting a third of the way on
 *   -DORDER=3     swaps each work-item with its neighbour, in groups of an even size
 *   -DLEAN=1, -1  has each built-in err outwards, or inwards, by nearly as much as it may
 *   -DLEAN=0      the same, in a direction that depends on the value
 * It needs a device with doubles. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define OVERLOADED static inline __attribute__((overloadable))

#ifdef UNFUSED
#pragma OPENCL FP_CONTRACT OFF
#endif

#ifdef ORDER
static inline size_t turn_of(size_t id, size_t count)
{
    return ORDER == 1 ? count - 1 - id : (id + count / 3) % count;
}

static inline size_t turned_local_id(uint d)
{
    return ORDER == 3 ? get_local_id(d) ^ (get_local_size(d) % 2 == 0)
                      : turn_of(get_local_id(d), get_local_size(d));
}

static inline size_t turned_group_id(uint d)
{
    return ORDER == 3 ? get_group_id(d) : turn_of(get_group_id(d), get_num_groups(d));
}

#undef get_local_id
#undef get_group_id
#undef get_global_id
#define get_local_id turned_local_id
#define get_group_id turned_group_id
#define get_global_id(d) (turned_group_id(d) * get_local_size(d) + turned_local_id(d))
#endif

/* `steps` values further from zero; with `mixed`, nearer for half of all values. Results that may be
 * prescribed stay as they are, and so do those whose exponent would change. */
#define DEFINE_NUDGED(T, I, FRACTION_BITS)                                                         \
    OVERLOADED T nudged(T x, int steps, int mixed)                                                 \
    {                                                                                              \
        I bits = as_##I(x);                                                                        \
        I moved = bits + (I)steps - (bits & (I)mixed) * (I)(2 * steps);                            \
        I stays = (I)(!isnormal(x) || (moved ^ bits) >> FRACTION_BITS != 0 || x == (T)1);          \
        return select(as_##T(moved), x, stays);                                                    \
    }
DEFINE_NUDGED(float, int, 23)
DEFINE_NUDGED(float2, int2, 23)
DEFINE_NUDGED(float3, int3, 23)
DEFINE_NUDGED(double, long, 52)
DEFINE_NUDGED(double2, long2, 52)

#ifdef LEAN
#define SIGN (LEAN < 0 ? -1 : 1)

/* The device's own result is taken to be within 1 ULP. */
#define WITHIN(x, limit) nudged(x, SIGN * ((limit) - 1), LEAN == 0)

/* The limit of the half_ functions. The native_ ones, and OpenCL C 1.2's unsafe maths, have none. */
#define ROUGH 8192
#ifdef __FAST_RELAXED_MATH__
#define ULPS(limit) ROUGH
#else
#define ULPS(limit) limit
#endif

#define LEAN_FLOAT(leaning, name, limit)                                                           \
    OVERLOADED float leaning(float x) { return WITHIN(name(x), limit); }
#define LEAN_ONE(leaning, name, limit)                                                             \
    LEAN_FLOAT(leaning, name, ULPS(limit))                                                         \
    OVERLOADED double leaning(double x) { return WITHIN(name(x), limit); }                         \
    OVERLOADED double2 leaning(double2 x) { return WITHIN(name(x), limit); }
#define LEAN_TWO(leaning, name, limit)                                                             \
    OVERLOADED float leaning(float x, float y) { return WITHIN(name(x, y), ULPS(limit)); }         \
    OVERLOADED double leaning(double x, double y) { return WITHIN(name(x, y), limit); }

LEAN_ONE(leaning_sin, sin, 4)
LEAN_ONE(leaning_cos, cos, 4)
LEAN_ONE(leaning_exp, exp, 3)
LEAN_ONE(leaning_log, log, 3)
LEAN_ONE(leaning_rsqrt, rsqrt, 2)
LEAN_ONE(leaning_cbrt, cbrt, 2)
LEAN_ONE(leaning_tanh, tanh, 5)
LEAN_ONE(leaning_erfc, erfc, 16)
LEAN_TWO(leaning_pow, pow, 16)
LEAN_TWO(leaning_atan2, atan2, 6)
LEAN_TWO(leaning_hypot, hypot, 4)
LEAN_FLOAT(leaning_sqrt, sqrt, ULPS(3))
LEAN_FLOAT(leaning_native_sin, native_sin, ROUGH)
LEAN_FLOAT(leaning_native_cos, native_cos, ROUGH)
LEAN_FLOAT(leaning_native_exp, native_exp, ROUGH)
LEAN_FLOAT(leaning_native_log, native_log, ROUGH)
LEAN_FLOAT(leaning_native_sqrt, native_sqrt, ROUGH)
LEAN_FLOAT(leaning_half_sin, half_sin, ROUGH)
LEAN_FLOAT(leaning_half_exp, half_exp, ROUGH)
LEAN_FLOAT(leaning_half_log2, half_log2, ROUGH)
LEAN_FLOAT(leaning_half_rsqrt, half_rsqrt, ROUGH)
LEAN_FLOAT(leaning_half_recip, half_recip, ROUGH)

OVERLOADED double leaning_sqrt(double x) { return sqrt(x); }
OVERLOADED float3 leaning_normalize(float3 p) { return WITHIN(normalize(p), 4); }
OVERLOADED float3 leaning_mix(float3 x, float3 y, float a) { return mix(x, y, a) + SIGN * 0.99e-3f; }

OVERLOADED float leaning_dot(float3 a, float3 b)
{
    float3 size = fmax(fabs(a), fabs(b));
    float largest = fmax(size.x, fmax(size.y, size.z));
    return dot(a, b) + SIGN * 3 * FLT_EPSILON * largest * largest;
}

/* A driver may have these as macros. */
#undef sin
#define sin leaning_sin
#undef cos
#define cos leaning_cos
#undef exp
#define exp leaning_exp
#undef log
#define log leaning_log
#undef sqrt
#define sqrt leaning_sqrt
#undef rsqrt
#define rsqrt leaning_rsqrt
#undef cbrt
#define cbrt leaning_cbrt
#undef tanh
#define tanh leaning_tanh
#undef erfc
#define erfc leaning_erfc
#undef pow
#define pow leaning_pow
#undef atan2
#define atan2 leaning_atan2
#undef hypot
#define hypot leaning_hypot
#undef native_sin
#define native_sin leaning_native_sin
#undef native_cos
#define native_cos leaning_native_cos
#undef native_exp
#define native_exp leaning_native_exp
#undef native_log
#define native_log leaning_native_log
#undef native_sqrt
#define native_sqrt leaning_native_sqrt
#undef half_sin
#define half_sin leaning_half_sin
#undef half_exp
#define half_exp leaning_half_exp
#undef half_log2
#define half_log2 leaning_half_log2
#undef half_rsqrt
#define half_rsqrt leaning_half_rsqrt
#undef half_recip
#define half_recip leaning_half_recip
#undef normalize
#define normalize leaning_normalize
#undef mix
#define mix leaning_mix
#undef dot
#define dot leaning_dot
#endif
