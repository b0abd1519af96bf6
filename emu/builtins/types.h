/* The lists that __for runs over, and the macros that all files share. A name that ends in _N holds
 * the scalar and its vectors, and one that ends in _V only the vectors. */

#define VECTORS_OF(S) S##2 S##3 S##4 S##8 S##16
#define ALL_WIDTHS_OF(S) S VECTORS_OF(S)

#define SIGNED char short int long
#define UNSIGNED uchar ushort uint ulong
#define INTEGERS SIGNED UNSIGNED
#define FLOATS half float double
#define SCALARS INTEGERS FLOATS

#define CHAR_N ALL_WIDTHS_OF(char)
#define UCHAR_N ALL_WIDTHS_OF(uchar)
#define SHORT_N ALL_WIDTHS_OF(short)
#define USHORT_N ALL_WIDTHS_OF(ushort)
#define INT_N ALL_WIDTHS_OF(int)
#define UINT_N ALL_WIDTHS_OF(uint)
#define LONG_N ALL_WIDTHS_OF(long)
#define ULONG_N ALL_WIDTHS_OF(ulong)
#define HALF_N ALL_WIDTHS_OF(half)
#define FLOAT_N ALL_WIDTHS_OF(float)
#define DOUBLE_N ALL_WIDTHS_OF(double)

#define SIGNED_N CHAR_N SHORT_N INT_N LONG_N
#define UNSIGNED_N UCHAR_N USHORT_N UINT_N ULONG_N
#define INTEGER_N SIGNED_N UNSIGNED_N
#define FLOATING_N HALF_N FLOAT_N DOUBLE_N
#define ANY_N INTEGER_N FLOATING_N

#define SIGNED_V VECTORS_OF(char) VECTORS_OF(short) VECTORS_OF(int) VECTORS_OF(long)
#define UNSIGNED_V VECTORS_OF(uchar) VECTORS_OF(ushort) VECTORS_OF(uint) VECTORS_OF(ulong)
#define INTEGER_V SIGNED_V UNSIGNED_V
#define FLOATING_V VECTORS_OF(half) VECTORS_OF(float) VECTORS_OF(double)
#define ANY_V INTEGER_V FLOATING_V

/* Constants about a scalar type. */
#define BITS(S) (8 * (int)sizeof(S))
#define INTEGER_MAX(S) ((S)(~0UL >> (64 - BITS(S) + __is_signed(S))))
#define INTEGER_MIN(S) ((S)~INTEGER_MAX(S))
#define BY_PRECISION(S, of_half, of_float, of_double)                                              \
    (sizeof(S) == 2 ? (of_half) : sizeof(S) == 4 ? (of_float) : (of_double))
#define FRACTION_BITS(S) BY_PRECISION(S, 10, 23, 52)
#define EXPONENT_BIAS(S) BY_PRECISION(S, 15, 127, 1023)
#define LARGEST(S) BY_PRECISION(S, 0x1.ffcp15, 0x1.fffffep127, 0x1.fffffffffffffp1023)
#define EPSILON(S) BY_PRECISION(S, 0x1p-10f, 0x1p-23f, 0x1p-52f)

/* OpenCL C 2.0 always has the generic address space; in 3.0 it is a feature. */
#if __OPENCL_C_VERSION__ == 200 ||                                                                 \
    (__OPENCL_C_VERSION__ >= 300 && defined(__opencl_c_generic_address_space))
#define HAS_GENERIC_SPACE 1
#define GENERIC_SPACE __generic
#else
#define HAS_GENERIC_SPACE 0
#define GENERIC_SPACE
#endif

/* Whether the target has what OpenCL C 2.0 requires and 3.0 leaves to the feature macro `name`,
 * which is 1 where it is defined. For use in #if. */
#define HAS_FEATURE(name) (__OPENCL_C_VERSION__ == 200 || (__OPENCL_C_VERSION__ >= 300 && name))

/* The numbers of memory_order and memory_scope, which have no names before OpenCL C 2.0. */
#define ORDER_RELAXED 0
#define ORDER_LEGACY 1 /* of the atomics of OpenCL C 1.2; no memory_order has this number */
#define ORDER_ACQUIRE 2
#define ORDER_RELEASE 3
#define ORDER_ACQ_REL 4
#define ORDER_SEQ_CST 5
#define SCOPE_DEVICE 2

#define WRITABLE_SPACES __global __local __private GENERIC_SPACE
#define READABLE_SPACES __constant WRITABLE_SPACES

/* Declare `T name(T value, bool condition)`: the value, which means nothing, or what the device
 * chooses, if the condition holds. A finding shows `why` to the user. */
#define DECLARE_UNDEFINED_IF(name, types, why)                                                     \
    __for(T: types) __op(undefined_if, why) T name(T value, bool condition);
#define DECLARE_OUT_OF_BOUNDS_IF(name, types, why)                                                 \
    __for(T: types) __op(out_of_bounds_if, why) T name(T value, bool condition);
#define DECLARE_IMPLEMENTATION_DEFINED_IF(name, types, why)                                        \
    __for(T: types) __op(implementation_defined_if, why) T name(T value, bool condition);
