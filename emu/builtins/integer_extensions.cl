/* The integer functions of extensions: dot products of bytes, and bit fields. */

#if defined(cl_khr_integer_dot_product) || defined(__opencl_c_integer_dot_product_input_4x8bit) || \
    defined(__opencl_c_integer_dot_product_input_4x8bit_packed)

#define BYTE_DOT(signs, Sum, Left, Right)                                                          \
    Sum dot(Left a, Right b)                                                                       \
    {                                                                                              \
        int4 products = __convert(int4, a) * __convert(int4, b);                                   \
        return (Sum)(products.x + products.y + products.z + products.w);                           \
    }                                                                                              \
    Sum dot_acc_sat(Left a, Right b, Sum total)                                                    \
    {                                                                                              \
        return add_sat(dot(a, b), total);                                                          \
    }                                                                                              \
    Sum dot_4x8packed_##signs##_##Sum(uint a, uint b)                                              \
    {                                                                                              \
        return dot(__as(Left, a), __as(Right, b));                                                 \
    }                                                                                              \
    Sum dot_acc_sat_4x8packed_##signs##_##Sum(uint a, uint b, Sum total)                           \
    {                                                                                              \
        return dot_acc_sat(__as(Left, a), __as(Right, b), total);                                  \
    }

BYTE_DOT(uu, uint, uchar4, uchar4)
BYTE_DOT(ss, int, char4, char4)
BYTE_DOT(us, int, uchar4, char4)
BYTE_DOT(su, int, char4, uchar4)

#endif

#ifdef cl_khr_extended_bit_ops

DECLARE_UNDEFINED_IF(__undefined_if_field_outside, INTEGERS,
                     "the bit field reaches past the end of its type")

#define FIELD(value) __undefined_if_field_outside(value, (ulong)offset + count > BITS(T))

/* `As` decides whether the field's top bit is extended. */
#define EXTRACT(name, As)                                                                          \
    __for(T: INTEGER_N) __each As(T) name(T base, uint offset, uint count)                         \
    {                                                                                              \
        As(T) at_top = (As(T))(base << (BITS(T) - offset - count));                                \
        As(T) field = (As(T))(at_top >> (BITS(T) - count));                                        \
        return FIELD((As(T))(count == 0 ? 0 : field));                                             \
    }

EXTRACT(bitfield_extract_signed, __signed_of)
EXTRACT(bitfield_extract_unsigned, __unsigned_of)

__for(T: INTEGER_N) __each
T bitfield_insert(T base, T insert, uint offset, uint count)
{
    T mask = (T)((count == 0 ? 0UL : ~0UL >> (64 - count)) << offset);
    return FIELD(bitselect(base, (T)(insert << offset), mask));
}

__for(T: INTEGER_N) __each
T bit_reverse(T base)
{
    return (T)__reverse_bits((__unsigned_of(T))base);
}

#endif

/* Swaps neighbouring runs of `size` bits; the mask is of every other run. */
__for(T: UNSIGNED) T __swap_runs(T x, int size)
{
    T mask = (T)(~0UL / ((1UL << size) + 1));
    return (T)((x & mask) << size | (x >> size & mask));
}

__for(T: UNSIGNED) T __reverse_bytes(T x)
{
    __repeat (I, BITS(T) == 64 ? 3 : BITS(T) / 16) {
        x = __swap_runs(x, 8 << I);
    }
    return x;
}

__for(T: UNSIGNED) T __reverse_bits(T x)
{
    return __reverse_bytes(__swap_runs(__swap_runs(__swap_runs(x, 1), 2), 4));
}
