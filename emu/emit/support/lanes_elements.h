/* The kinds of element that lanes moves between memory and vectors, with every lane on.
 *
 * An element is an integer (u8 to u64), three bytes that lie in a word with any fourth (u24), or a
 * record of several integers (u32x2, u32x3, u32x4, u64x2), which takes a vector for each field.
 * The file defines TW_USES_ for each kind that it needs. Each has:
 *
 *   TW_READ_kind(at), TW_WRITE_kind(at)        of `value`, where at(lane) is a lane's address
 *   tw_load_kind(address), tw_store_kind(...)  the same for consecutive elements
 *
 * No byte outside an element is touched, and lanes are written in ascending order. */
#ifndef TW_LANES_ELEMENTS_H
#define TW_LANES_ELEMENTS_H

#include "lanes_values.h"

#define TW_RECORD(vector, count)                                                                   \
    struct {                                                                                       \
        vector field[count];                                                                       \
    }
typedef TW_RECORD(vu32, 2) vu32x2;
typedef TW_RECORD(vu32, 4) vu32x4;
typedef TW_RECORD(vu64, 2) vu64x2;
typedef vu32x4 vu32x3;

/* Integers. */

#define TW_GET_u8(at, lane) tw_at(u8, at(lane))
#define TW_GET_u16(at, lane) tw_at(u16, at(lane))
#define TW_GET_u24(at, lane) (TW_GET_u16(at, lane) | (u32)tw_at(u8, at(lane) + 2) << 16)
#define TW_GET_u32(at, lane) tw_at(u32, at(lane))
#define TW_GET_u64(at, lane) tw_at(u64, at(lane))
#define TW_READ_u8(at) ((vu32){TW_EACH_WITH(TW_GET_u8, at)})
#define TW_READ_u16(at) ((vu32){TW_EACH_WITH(TW_GET_u16, at)})
#define TW_READ_u24(at) ((vu32){TW_EACH_WITH(TW_GET_u24, at)})
#define TW_READ_u32(at) ((vu32){TW_EACH_WITH(TW_GET_u32, at)})
#define TW_READ_u64(at)                                                                            \
    ((vu64){{TW_EACH_HALF_WITH(TW_GET_u64, at, 0)},                                                \
            {TW_EACH_HALF_WITH(TW_GET_u64, at, TW_HALF_LANES)}})

#define TW_PUT_u8(at, lane) (TW_GET_u8(at, lane) = (u8)value[lane])
#define TW_PUT_u16(at, lane) (TW_GET_u16(at, lane) = (u16)value[lane])
#define TW_PUT_u24(at, lane)                                                                       \
    (TW_PUT_u16(at, lane), tw_at(u8, at(lane) + 2) = (u8)(value[lane] >> 16))
#define TW_PUT_u32(at, lane) (TW_GET_u32(at, lane) = value[lane])
#define TW_PUT_u64(at, lane)                                                                       \
    (TW_GET_u64(at, lane) = ((lane) < TW_HALF_LANES ? value.lo : value.hi)[(lane) % TW_HALF_LANES])
#define TW_WRITE_u8(at) TW_EACH_WITH(TW_PUT_u8, at)
#define TW_WRITE_u16(at) TW_EACH_WITH(TW_PUT_u16, at)
#define TW_WRITE_u24(at) TW_EACH_WITH(TW_PUT_u24, at)
#define TW_WRITE_u32(at) TW_EACH_WITH(TW_PUT_u32, at)
#define TW_WRITE_u64(at) TW_EACH_WITH(TW_PUT_u64, at)

#define tw_load_u64(address) ((vu64){tw_at(hu64, address), tw_at(hu64, (address) + 4 * TW_LANES)})
#define tw_store_u16(address, value) (tw_at(vu16, address) = tw_convert(value, vu16))
#define tw_store_u32(address, value) (tw_at(vu32, address) = (value))

TW_INLINE void tw_store_u64(ptr address, vu64 value)
{
    tw_at(hu64, address) = value.lo;
    tw_at(hu64, address + 4 * TW_LANES) = value.hi;
}

/* Quads. TW_EACH_QUAD is f(x, first), f(x, first + step)... for each quad of a vector. */

#if TW_LANES == 4
#define TW_EACH_QUAD(f, x, first, step) f(x, first)
#elif TW_LANES == 8
#define TW_EACH_QUAD(f, x, first, step) f(x, first), f(x, (first) + (step))
#else
#define TW_EACH_QUAD(f, x, first, step)                                                            \
    f(x, first), f(x, (first) + (step)), f(x, (first) + 2 * (step)), f(x, (first) + 3 * (step))
#endif
#define TW_JOIN(...) tw_join_quads(__VA_ARGS__)
#define TW_FROM_QUADS(f, at, first, step) TW_JOIN(TW_EACH_QUAD(f, at, first, step))
#define tw_quad_of(vector, index) (((tw_quads){.whole = (vu32)(vector)}).quad[index])

typedef u64 tw_quad_halves __attribute__((vector_size(16)));
#define TW_GET_16_BYTES(at, lane) tw_at(tw_quad, at(lane))
#define TW_GET_12_BYTES(at, lane)                                                                  \
    ((tw_quad)(tw_quad_halves){tw_at(u64, at(lane)), tw_at(u32, at(lane) + 8)})
#define tw_put_16_bytes(address, quad) (tw_at(tw_quad, address) = (quad))

TW_INLINE void tw_put_12_bytes(ptr address, tw_quad quad)
{
    tw_at(u64, address) = ((tw_quad_halves)quad)[0];
    tw_at(u32, address + 8) = quad[2];
}

/* Within each quad, the lower (0) or upper (1) halves of `a` and `b`: interleaved by words, or one
 * after the other. */
#define TW_ZIP_WORD(half, lane) ((lane) / 4 * 4 + 2 * half + (lane) % 4 / 2 + (lane) % 2 * TW_LANES)
#define TW_ZIP_HALF(half, lane) ((lane) / 2 * 2 + half + (lane) % 2 * TW_HALF_LANES)
#define tw_zip_words(a, b, half) tw_shuffle(vu32, a, b, TW_EACH_WITH(TW_ZIP_WORD, half))
#define tw_zip_halves(a, b, half) tw_shuffle(hu64, a, b, TW_EACH_HALF_WITH(TW_ZIP_HALF, half, 0))

#ifdef TW_USES_u24
/* A quad's four elements fill its first 12 bytes. */
#define TW_FOUR(f, lane) f(4 * (lane)), f(4 * (lane) + 1), f(4 * (lane) + 2), f(4 * (lane) + 3)
#define TW_SPREAD_BYTE(byte) ((byte) - (byte) % 16 / 4)
#define TW_SQUEEZE_BYTE(byte) ((byte) / 16 * 16 + ((byte) + (byte) % 16 / 3) % 16)
#define TW_AT_u24(lane) (address + 3 * (lane))
#define TW_PUT_FOUR_u24(at, lane) tw_put_12_bytes(at(lane), tw_quad_of(packed, (lane) / 4))

TW_INLINE vu32 tw_load_u24(ptr address)
{
    vu32 packed = TW_FROM_QUADS(TW_GET_12_BYTES, TW_AT_u24, 0, 4);
    return (vu32)tw_shuffle(tw_octets, packed, packed, TW_EACH_WITH(TW_FOUR, TW_SPREAD_BYTE));
}

TW_INLINE void tw_store_u24(ptr address, vu32 value)
{
    vu32 packed = (vu32)tw_shuffle(tw_octets, value, value, TW_EACH_WITH(TW_FOUR, TW_SQUEEZE_BYTE));
    TW_EACH_QUAD(TW_PUT_FOUR_u24, TW_AT_u24, 0, 4);
}
#endif

#ifdef TW_USES_u32x2
/* A pair of words is moved as one u64. Each shuffle here is one instruction. */
#define TW_FIELD_OF_PAIRS(field, lane)                                                             \
    ((lane) / 4 * 4 + (lane) % 2 * 2 + field + (lane) % 4 / 2 * TW_LANES)
#define TW_EVENS_FIRST(lane) (2 * (lane) % TW_HALF_LANES + 2 * (lane) / TW_HALF_LANES)
#define TW_ALTERNATE(lane) ((lane) / 2 + (lane) % 2 * TW_HALF_LANES / 2)

TW_INLINE vu32x2 tw_split_pairs(vu64 pairs)
{
    vu32 a = tw_shuffle(vu32, pairs.lo, pairs.hi, TW_EACH_WITH(TW_FIELD_OF_PAIRS, 0));
    vu32 b = tw_shuffle(vu32, pairs.lo, pairs.hi, TW_EACH_WITH(TW_FIELD_OF_PAIRS, 1));
    return (vu32x2){{(vu32)tw_shuffle(hu64, a, a, TW_EACH_HALF(TW_EVENS_FIRST, 0)),
                     (vu32)tw_shuffle(hu64, b, b, TW_EACH_HALF(TW_EVENS_FIRST, 0))}};
}

TW_INLINE vu64 tw_make_pairs(vu32x2 record)
{
    hu64 a = tw_shuffle(hu64, record.field[0], record.field[0], TW_EACH_HALF(TW_ALTERNATE, 0));
    hu64 b = tw_shuffle(hu64, record.field[1], record.field[1], TW_EACH_HALF(TW_ALTERNATE, 0));
    return (vu64){(hu64)tw_zip_words(a, b, 0), (hu64)tw_zip_words(a, b, 1)};
}

#define TW_READ_u32x2(at) tw_split_pairs(TW_READ_u64(at))
#define TW_WRITE_u32x2(at)                                                                         \
    const vu64 pairs = tw_make_pairs(value);                                                       \
    {                                                                                              \
        const vu64 value = pairs;                                                                  \
        TW_WRITE_u64(at);                                                                          \
    }
#define tw_load_u32x2(address) tw_split_pairs(tw_load_u64(address))
#define tw_store_u32x2(address, value) tw_store_u64(address, tw_make_pairs(value))
#endif

#if defined(TW_USES_u32x3) || defined(TW_USES_u32x4)
/* Quad by quad, four records of four words become four fields of four lanes, and back. */
TW_INLINE vu32x4 tw_transpose(vu32 a, vu32 b, vu32 c, vu32 d)
{
    vu32 ab_lo = tw_zip_words(a, b, 0), ab_hi = tw_zip_words(a, b, 1);
    vu32 cd_lo = tw_zip_words(c, d, 0), cd_hi = tw_zip_words(c, d, 1);
    return (vu32x4){{(vu32)tw_zip_halves(ab_lo, cd_lo, 0), (vu32)tw_zip_halves(ab_lo, cd_lo, 1),
                     (vu32)tw_zip_halves(ab_hi, cd_hi, 0), (vu32)tw_zip_halves(ab_hi, cd_hi, 1)}};
}

#define TW_READ_WORDS(get, at)                                                                     \
    tw_transpose(TW_FROM_QUADS(get, at, 0, 4), TW_FROM_QUADS(get, at, 1, 4),                       \
                 TW_FROM_QUADS(get, at, 2, 4), TW_FROM_QUADS(get, at, 3, 4))
#define TW_WRITE_WORDS(put, at)                                                                    \
    const vu32x4 rows =                                                                            \
        tw_transpose(value.field[0], value.field[1], value.field[2], value.field[3]);              \
    TW_EACH_WITH(put, at)
#define TW_WORDS_OF(lane) tw_quad_of(rows.field[(lane) % 4], (lane) / 4)
#define TW_PUT_u32x3(at, lane) tw_put_12_bytes(at(lane), TW_WORDS_OF(lane))
#define TW_PUT_u32x4(at, lane) tw_put_16_bytes(at(lane), TW_WORDS_OF(lane))
#define TW_READ_u32x3(at) TW_READ_WORDS(TW_GET_12_BYTES, at)
#define TW_READ_u32x4(at) TW_READ_WORDS(TW_GET_16_BYTES, at)
#define TW_WRITE_u32x3(at) TW_WRITE_WORDS(TW_PUT_u32x3, at)
#define TW_WRITE_u32x4(at) TW_WRITE_WORDS(TW_PUT_u32x4, at)
#define tw_load_u32x3(address) tw_load_strided_u32x3(address, 12)
#define tw_load_u32x4(address) tw_load_strided_u32x4(address, 16)
#define tw_store_u32x3(address, value) tw_store_strided_u32x3(address, 12, value)
#define tw_store_u32x4(address, value) tw_store_strided_u32x4(address, 16, value)
#endif

#ifdef TW_USES_u64x2
/* The same for two records of two u64, in each half of the lanes. */
TW_INLINE vu64x2 tw_transpose_wide(vu64 a, vu64 b)
{
    return (vu64x2){{{tw_zip_halves(a.lo, b.lo, 0), tw_zip_halves(a.hi, b.hi, 0)},
                     {tw_zip_halves(a.lo, b.lo, 1), tw_zip_halves(a.hi, b.hi, 1)}}};
}

#define TW_EVERY_OTHER(at, first)                                                                  \
    ((vu64){(hu64)TW_FROM_QUADS(TW_GET_16_BYTES, at, first, 2),                                    \
            (hu64)TW_FROM_QUADS(TW_GET_16_BYTES, at, first + TW_HALF_LANES, 2)})
#define TW_PUT_u64x2(at, lane)                                                                     \
    tw_put_16_bytes(at(lane), tw_quad_of((lane) < TW_HALF_LANES ? rows.field[(lane) % 2].lo        \
                                                                : rows.field[(lane) % 2].hi,       \
                                         (lane) % TW_HALF_LANES / 2))
#define TW_READ_u64x2(at) tw_transpose_wide(TW_EVERY_OTHER(at, 0), TW_EVERY_OTHER(at, 1))
#define TW_WRITE_u64x2(at)                                                                         \
    const vu64x2 rows = tw_transpose_wide(value.field[0], value.field[1]);                         \
    TW_EACH_WITH(TW_PUT_u64x2, at)
#define tw_load_u64x2(address) tw_load_strided_u64x2(address, 16)
#define tw_store_u64x2(address, value) tw_store_strided_u64x2(address, 16, value)
#endif

#endif
