/* Loads and stores of lanes, for each kind of element. Only the lanes of a mask touch memory. Where
 * two store to one place, the later lane wins, as the later work-item does in plain. */
#ifndef TW_LANES_MEMORY_H
#define TW_LANES_MEMORY_H

#include "lanes_elements.h"

#define TW_FOR_BITS(lane, bits)                                                                    \
    for (u64 left = bits, lane; left && (lane = (u64)__builtin_ctzll(left), 1); left &= left - 1)

#define TW_UNROLLED _Pragma("GCC unroll 64")

/* A warp's values as an array, for what is done one lane at a time. */
#define TW_ARRAY(vector, element, count)                                                           \
    union {                                                                                        \
        vector part[count];                                                                        \
        element at[(count)*TW_LANES];                                                              \
    }

#define TW_AT_STRIDE(lane) (address + (lane)*stride)
#define TW_AT_OFFSET(lane) (base + (i32)offsets[lane])

/* Whether the lanes of a mask are `stride` bytes apart, counting from the first lane of all. */
TW_INLINE b1 tw_in_step(vu32 offsets, u32 stride, vmask mask)
{
    return !tw_any(mask & tw_test(vi32, ne, offsets, !=, tw_ramp_vu32(offsets[0], stride, 0)));
}

/* For every lane: `stride` bytes apart, or at any offsets. */
#define TW_UNMASKED(kind, vector)                                                                  \
    TW_INLINE vector tw_load_strided_##kind(ptr address, i64 stride)                               \
    {                                                                                              \
        return TW_READ_##kind(TW_AT_STRIDE);                                                       \
    }                                                                                              \
    TW_INLINE void tw_store_strided_##kind(ptr address, i64 stride, vector value)                  \
    {                                                                                              \
        TW_WRITE_##kind(TW_AT_STRIDE);                                                             \
    }                                                                                              \
    TW_INLINE vector tw_gather_all_##kind(ptr base, vu32 offsets)                                  \
    {                                                                                              \
        return TW_READ_##kind(TW_AT_OFFSET);                                                       \
    }                                                                                              \
    TW_INLINE void tw_scatter_all_##kind(ptr base, vu32 offsets, vector value)                     \
    {                                                                                              \
        TW_WRITE_##kind(TW_AT_OFFSET);                                                             \
    }

/* A lane that is off reads what the first that is on does, which needs no branches. */
#define TW_GATHER_BY_LANE(kind, vector)                                                            \
    TW_OUTLINE vector tw_gather_##kind(ptr base, vu32 offsets, vmask mask)                         \
    {                                                                                              \
        if (!tw_any(mask)) {                                                                       \
            return (vector){0};                                                                    \
        }                                                                                          \
        if (!tw_all(mask)) {                                                                       \
            u32 first = offsets[__builtin_ctz(tw_bits(mask))];                                     \
            offsets = tw_select(mask, offsets, tw_splat_vu32(first));                              \
        }                                                                                          \
        return tw_gather_all_##kind(base, offsets);                                                \
    }

/* For any mask, as calls: they take the compiler far less time than their bodies would. */
#define TW_MASKED(kind, vector, size)                                                              \
    TW_OUTLINE void tw_scatter_##kind(ptr base, vu32 offsets, vector value, vmask mask)            \
    {                                                                                              \
        u8 elements[TW_LANES * size];                                                              \
        tw_store_##kind(elements, value);                                                          \
        TW_FOR_BITS(lane, tw_bits(mask))                                                           \
        {                                                                                          \
            __builtin_memcpy(TW_AT_OFFSET(lane), elements + lane * size, size);                    \
        }                                                                                          \
    }                                                                                              \
    TW_OUTLINE vector tw_load_any_##kind(ptr address, i32 stride, vmask mask)                      \
    {                                                                                              \
        return stride == size && tw_all(mask)                                                      \
                   ? tw_load_##kind(address)                                                       \
                   : tw_gather_##kind(address, tw_ramp_vu32(0, stride, 0), mask);                  \
    }                                                                                              \
    TW_OUTLINE void tw_store_any_##kind(ptr address, i32 stride, vector value, vmask mask)         \
    {                                                                                              \
        if (stride == size && tw_all(mask)) {                                                      \
            tw_store_##kind(address, value);                                                       \
        } else if (tw_any(mask)) {                                                                 \
            tw_scatter_##kind(address, tw_ramp_vu32(0, stride, 0), value, mask);                   \
        }                                                                                          \
    }

/* AVX2's masked accesses are slow, above all where they miss the cache. */
#ifdef TW_MASKS_ARE_CHEAP
#define TW_AVOIDS_MASKS(size) ((size) != 4)
#else
#define TW_AVOIDS_MASKS(size) 1
#endif

/* A `masked` access is likely to have every lane on, a `near` one to be consecutive, and an `alike`
 * one to be at one place. They check.
 */
#define TW_CHECKED(kind, vector, size)                                                             \
    TW_INLINE vector tw_load_masked_##kind(ptr address, vmask mask)                                \
    {                                                                                              \
        return TW_AVOIDS_MASKS(size) && __builtin_expect(tw_all(mask), 1)                          \
                   ? tw_load_##kind(address)                                                       \
                   : tw_load_some_##kind(address, mask);                                           \
    }                                                                                              \
    TW_INLINE vector tw_load_near_##kind(ptr base, vu32 offsets, vmask mask, b1 full)              \
    {                                                                                              \
        if (__builtin_expect(tw_in_step(offsets, size, mask), 1)) {                                \
            ptr address = base + (i32)offsets[0];                                                  \
            return full ? tw_load_##kind(address) : tw_load_masked_##kind(address, mask);          \
        }                                                                                          \
        return tw_gather_##kind(base, offsets, mask);                                              \
    }                                                                                              \
    TW_INLINE vector tw_load_alike_##kind(ptr base, vu32 offsets, vmask mask)                      \
    {                                                                                              \
        return __builtin_expect(tw_in_step(offsets, 0, mask) && tw_any(mask), 1)                   \
                   ? tw_load_strided_##kind(base + (i32)offsets[0], 0)                             \
                   : tw_gather_##kind(base, offsets, mask);                                        \
    }                                                                                              \
    TW_INLINE void tw_store_near_##kind(ptr base, vu32 offsets, vector value, vmask mask)          \
    {                                                                                              \
        if (__builtin_expect(tw_in_step(offsets, size, TW_ALL) && tw_all(mask), 1)) {              \
            tw_store_##kind(base + (i32)offsets[0], value);                                        \
        } else {                                                                                   \
            tw_scatter_##kind(base, offsets, value, mask);                                         \
        }                                                                                          \
    }

/* Consecutive elements, for some lanes. The processor has that for words alone. */
#define tw_load_some_u32 tw_load_some
#define tw_store_some_u32 tw_store_some
#define TW_SOME_BY_CALL(kind, vector, size)                                                        \
    TW_INLINE vector tw_load_some_##kind(ptr address, vmask mask)                                  \
    {                                                                                              \
        return tw_load_any_##kind(address, size, mask);                                            \
    }                                                                                              \
    TW_INLINE void tw_store_some_##kind(ptr address, vector value, vmask mask)                     \
    {                                                                                              \
        tw_store_any_##kind(address, size, value, mask);                                           \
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

/* Consecutive integers, for some lanes. `owned` memory is the running thread's alone, and has a
 * margin. */
#define TW_STORE_MASKED(type, vector)                                                              \
    TW_INLINE void tw_store_masked_##type(ptr address, vector value, vmask mask, b1 owned)         \
    {                                                                                              \
        if (TW_AVOIDS_MASKS(sizeof(type)) && __builtin_expect(tw_all(mask), 1)) {                  \
            tw_store_##type(address, value);                                                       \
        } else if (TW_AVOIDS_MASKS(sizeof(type)) && !tw_any(mask)) {                               \
            return;                                                                                \
        } else if (TW_AVOIDS_MASKS(sizeof(type)) && owned) {                                       \
            tw_store_##type(address, tw_select_##vector(mask, value, tw_load_##type(address)));    \
        } else {                                                                                   \
            tw_store_some_##type(address, value, mask);                                            \
        }                                                                                          \
    }

#define TW_BY_LANE(kind, vector, size)                                                             \
    TW_UNMASKED(kind, vector)                                                                      \
    TW_GATHER_BY_LANE(kind, vector)                                                                \
    TW_MASKED(kind, vector, size)
#define TW_SMALL(kind, vector, size)                                                               \
    TW_BY_LANE(kind, vector, size)                                                                 \
    TW_SOME_BY_CALL(kind, vector, size)                                                            \
    TW_CHECKED(kind, vector, size)

#ifdef TW_USES_u8
TW_SMALL(u8, vu32, 1)
TW_STORE_MASKED(u8, vu32)
#endif
#ifdef TW_USES_u16
TW_SMALL(u16, vu32, 2)
TW_STORE_MASKED(u16, vu32)
#endif
#ifdef TW_USES_u24
TW_SMALL(u24, vu32, 3)
#endif
#ifdef TW_USES_u32
TW_UNMASKED(u32, vu32)
TW_MASKED(u32, vu32, 4)
TW_CHECKED(u32, vu32, 4)
TW_STORE_MASKED(u32, vu32)
#endif
#ifdef TW_USES_u64
TW_BY_LANE(u64, vu64, 8)
TW_SOME_IN_HALVES
TW_CHECKED(u64, vu64, 8)
TW_STORE_MASKED(u64, vu64)
#endif
#ifdef TW_USES_u32x2
TW_SMALL(u32x2, vu32x2, 8)
#endif
#ifdef TW_USES_u32x3
TW_BY_LANE(u32x3, vu32x3, 12)
#endif
#ifdef TW_USES_u32x4
TW_BY_LANE(u32x4, vu32x4, 16)
#endif
#ifdef TW_USES_u64x2
TW_BY_LANE(u64x2, vu64x2, 16)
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
