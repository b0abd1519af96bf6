/* Loads and stores of lanes, named by the size of an element. Only the lanes of a mask touch
 * memory. Where two store to one place, the later lane wins, as the later work-item does in plain.
 */
#ifndef TW_LANES_MEMORY_H
#define TW_LANES_MEMORY_H

#include "lanes_values.h"

#define TW_FOR_BITS(lane, bits)                                                                    \
    for (u64 left = bits, lane; left && (lane = (u64)__builtin_ctzll(left), 1); left &= left - 1)

/* A warp's values as an array, for what is done one lane at a time. */
#define TW_ARRAY(vector, element, count)                                                           \
    union {                                                                                        \
        vector part[count];                                                                        \
        element at[(count)*TW_LANES];                                                              \
    }

/* Consecutive elements, for every lane. */
#define tw_load_u64(address) ((vu64){tw_at(hu64, address), tw_at(hu64, (address) + 4 * TW_LANES)})
#define tw_store_u8(address, value) (tw_at(vu8, address) = tw_convert(tw_convert(value, vu16), vu8))
#define tw_store_u16(address, value) (tw_at(vu16, address) = tw_convert(value, vu16))
#define tw_store_u32(address, value) (tw_at(vu32, address) = (value))

TW_INLINE void tw_store_u64(ptr address, vu64 value)
{
    tw_at(hu64, address) = value.lo;
    tw_at(hu64, address + 4 * TW_LANES) = value.hi;
}

/* Elements `stride` bytes apart, for every lane. */
#define TW_STRIDED_u8(lane) tw_at(u8, address + (lane)*stride)
#define TW_STRIDED_u16(lane) tw_at(u16, address + (lane)*stride)
#define TW_STRIDED_u32(lane) tw_at(u32, address + (lane)*stride)
#define TW_STRIDED_u64(lane) tw_at(u64, address + (lane)*stride)
#define TW_FROM_LANES_vu32(f) ((vu32){TW_EACH(f)})
#define TW_FROM_LANES_vu64(f) ((vu64){{TW_EACH_HALF(f, 0)}, {TW_EACH_HALF(f, TW_HALF_LANES)}})
#define TW_LANE_vu32(value, lane) (value)[lane]
#define TW_LANE_vu64(value, lane)                                                                  \
    ((lane) < TW_HALF_LANES ? (value).lo : (value).hi)[(lane) % TW_HALF_LANES]
#define TW_PUT_u8(lane) (TW_STRIDED_u8(lane) = (u8)TW_LANE_vu32(value, lane))
#define TW_PUT_u16(lane) (TW_STRIDED_u16(lane) = (u16)TW_LANE_vu32(value, lane))
#define TW_PUT_u32(lane) (TW_STRIDED_u32(lane) = TW_LANE_vu32(value, lane))
#define TW_PUT_u64(lane) (TW_STRIDED_u64(lane) = TW_LANE_vu64(value, lane))

/* Elements at any offsets. */
#define TW_GATHER_BY_LANE(type, vector, element)                                                   \
    TW_OUTLINE vector tw_gather_##type(ptr base, vu32 offsets, vmask mask)                         \
    {                                                                                              \
        TW_ARRAY(vector, element, 1) value = {0};                                                  \
        TW_FOR_BITS(lane, tw_bits(mask))                                                           \
        {                                                                                          \
            value.at[lane] = tw_at(type, base + (i32)offsets[lane]);                               \
        }                                                                                          \
        return value.part[0];                                                                      \
    }

#define TW_SCATTER_BY_LANE(type, vector, element)                                                  \
    TW_OUTLINE void tw_scatter_##type(ptr base, vu32 offsets, vector value, vmask mask)            \
    {                                                                                              \
        TW_ARRAY(vector, element, 1) values = {{value}};                                           \
        TW_FOR_BITS(lane, tw_bits(mask))                                                           \
        {                                                                                          \
            tw_at(type, base + (i32)offsets[lane]) = (type)values.at[lane];                        \
        }                                                                                          \
    }

/* Consecutive elements, for some lanes. */
#define tw_load_some_u32 tw_load_some
#define tw_store_some_u32 tw_store_some
#define TW_SOME_BY_LANE(type)                                                                      \
    TW_INLINE vu32 tw_load_some_##type(ptr address, vmask mask)                                    \
    {                                                                                              \
        return tw_all(mask) ? tw_load_##type(address)                                              \
                            : tw_gather_##type(address, TW_IOTA * (u32)sizeof(type), mask);        \
    }                                                                                              \
    TW_INLINE void tw_store_some_##type(ptr address, vu32 value, vmask mask)                       \
    {                                                                                              \
        tw_scatter_##type(address, TW_IOTA *(u32)sizeof(type), value, mask);                       \
    }

#define TW_SOME_IN_HALVES                                                                          \
    TW_INLINE vu64 tw_load_some_u64(ptr address, vmask mask)                                       \
    {                                                                                              \
        vu64 wide = tw_sext(tw_mask_ints(mask));                                                   \
        return (vu64){(hu64)tw_load_some(address, tw_mask(wide.lo)),                               \
                      (hu64)tw_load_some(address + 4 * TW_LANES, tw_mask(wide.hi))};               \
    }                                                                                              \
    TW_INLINE void tw_store_some_u64(ptr address, vu64 value, vmask mask)                          \
    {                                                                                              \
        vu64 wide = tw_sext(tw_mask_ints(mask));                                                   \
        tw_store_some(address, (vu32)value.lo, tw_mask(wide.lo));                                  \
        tw_store_some(address + 4 * TW_LANES, (vu32)value.hi, tw_mask(wide.hi));                   \
    }

#ifdef TW_MASKED_STORES_ARE_CHEAP
#define TW_AVOIDS_MASKS(type) (sizeof(type) != 4)
#else
#define TW_AVOIDS_MASKS(type) 1
#endif

/* The rest, from those. `owned` memory is the running thread's alone, and has a margin. A `near`
 * access is likely to be consecutive, and checks. */
#define TW_ACCESSES(type, vector)                                                                  \
    TW_INLINE void tw_store_masked_##type(ptr address, vector value, vmask mask, b1 owned)         \
    {                                                                                              \
        if (TW_AVOIDS_MASKS(type) && __builtin_expect(tw_all(mask), 1)) {                          \
            tw_store_##type(address, value);                                                       \
        } else if (TW_AVOIDS_MASKS(type) && !tw_any(mask)) {                                       \
            return;                                                                                \
        } else if (TW_AVOIDS_MASKS(type) && owned) {                                               \
            tw_store_##type(address, tw_select_##vector(mask, value, tw_load_##type(address)));    \
        } else {                                                                                   \
            tw_store_some_##type(address, value, mask);                                            \
        }                                                                                          \
    }                                                                                              \
    TW_INLINE vector tw_load_strided_##type(ptr address, i64 stride)                               \
    {                                                                                              \
        return TW_FROM_LANES_##vector(TW_STRIDED_##type);                                          \
    }                                                                                              \
    TW_INLINE void tw_store_strided_##type(ptr address, i64 stride, vector value)                  \
    {                                                                                              \
        TW_EACH(TW_PUT_##type);                                                                    \
    }                                                                                              \
    TW_INLINE vector tw_load_near_##type(ptr base, vu32 offsets, vmask mask, b1 full)              \
    {                                                                                              \
        if (__builtin_expect(tw_consecutive(offsets, sizeof(type), mask), 1)) {                    \
            ptr address = base + (i32)offsets[0];                                                  \
            return full ? tw_load_##type(address) : tw_load_some_##type(address, mask);            \
        }                                                                                          \
        return tw_gather_##type(base, offsets, mask);                                              \
    }                                                                                              \
    TW_INLINE void tw_store_near_##type(ptr base, vu32 offsets, vector value, vmask mask)          \
    {                                                                                              \
        if (__builtin_expect(tw_consecutive(offsets, sizeof(type), TW_ALL) && tw_all(mask), 1)) {  \
            tw_store_##type(base + (i32)offsets[0], value);                                        \
        } else {                                                                                   \
            tw_scatter_##type(base, offsets, value, mask);                                         \
        }                                                                                          \
    }

TW_INLINE b1 tw_consecutive(vu32 offsets, u32 size, vmask mask)
{
    return !tw_any(mask & tw_test(vi32, ne, offsets, !=, tw_ramp_vu32(offsets[0], size, 0)));
}

/* The file defines TW_USES_ for each size that it accesses, so that no other is compiled. */
#ifdef TW_USES_u8
TW_GATHER_BY_LANE(u8, vu32, u32)
TW_SCATTER_BY_LANE(u8, vu32, u32)
TW_SOME_BY_LANE(u8)
TW_ACCESSES(u8, vu32)
#endif
#ifdef TW_USES_u16
TW_GATHER_BY_LANE(u16, vu32, u32)
TW_SCATTER_BY_LANE(u16, vu32, u32)
TW_SOME_BY_LANE(u16)
TW_ACCESSES(u16, vu32)
#endif
#ifdef TW_USES_u32
TW_SCATTER_BY_LANE(u32, vu32, u32)
TW_ACCESSES(u32, vu32)
#endif
#ifdef TW_USES_u64
TW_GATHER_BY_LANE(u64, vu64, u64)
TW_SCATTER_BY_LANE(u64, vu64, u64)
TW_SOME_IN_HALVES
TW_ACCESSES(u64, vu64)
#endif

TW_INLINE vu64 tw_bits_of_vf64(vf64 value)
{
    return (vu64){(hu64)value.lo, (hu64)value.hi};
}

TW_INLINE vf64 tw_vf64_of_bits(vu64 bits)
{
    return (vf64){(hf64)bits.lo, (hf64)bits.hi};
}

#endif
