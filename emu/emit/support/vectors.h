/* The types of lanes. The file defines TW_LANES first: 4, 8 or 16.
 *
 * Integers of up to 32 bits, and halves, lie zero-extended in a vu32. A 64-bit value takes two of
 * the processor's vectors: compilers keep a vector type that is too wide for it in memory. */
#ifndef TW_VECTORS_H
#define TW_VECTORS_H

#include "scalar.h"

/* TW_EACH_HALF_WITH(f, x, 0) is f(x, 0), f(x, 1)... for half of the lanes. */
#if TW_LANES == 4
#define TW_HALF_LANES 2
#define TW_EACH_HALF_WITH(f, x, at) f(x, (at) + 0), f(x, (at) + 1)
#elif TW_LANES == 8
#define TW_HALF_LANES 4
#define TW_EACH_HALF_WITH(f, x, at) f(x, (at) + 0), f(x, (at) + 1), f(x, (at) + 2), f(x, (at) + 3)
#else
#define TW_HALF_LANES 8
#define TW_EACH_HALF_WITH(f, x, at)                                                                \
    f(x, (at) + 0), f(x, (at) + 1), f(x, (at) + 2), f(x, (at) + 3), f(x, (at) + 4),                \
        f(x, (at) + 5), f(x, (at) + 6), f(x, (at) + 7)
#endif
#define TW_EACH_WITH(f, x) TW_EACH_HALF_WITH(f, x, 0), TW_EACH_HALF_WITH(f, x, TW_HALF_LANES)
#define TW_APPLY(f, lane) f(lane)
#define TW_EACH_HALF(f, at) TW_EACH_HALF_WITH(TW_APPLY, f, at)
#define TW_EACH(f) TW_EACH_WITH(TW_APPLY, f)

#define TW_VECTOR(bytes) __attribute__((vector_size((bytes)*TW_LANES)))
typedef u32 vu32 TW_VECTOR(4);
typedef i32 vi32 TW_VECTOR(4);
typedef f32 vf32 TW_VECTOR(4);
typedef u64 hu64 TW_VECTOR(4);
typedef i64 hi64 TW_VECTOR(4);
typedef f64 hf64 TW_VECTOR(4);
typedef struct {
    hu64 lo, hi;
} vu64;
typedef struct {
    hf64 lo, hi;
} vf64;

/* Only on the way to and from memory, or through a conversion. */
typedef u8 vu8 TW_VECTOR(1);
typedef u16 vu16 TW_VECTOR(2);
typedef u64 wu64 TW_VECTOR(8);
typedef i64 wi64 TW_VECTOR(8);
typedef f64 wf64 TW_VECTOR(8);
typedef u8 tw_octets TW_VECTOR(4);
typedef u32 tw_quad __attribute__((vector_size(16))); /* the part that cheap shuffles stay within */
typedef tw_quad any_tw_quad TW_ANY;
typedef vu8 any_vu8 TW_ANY;
typedef vu16 any_vu16 TW_ANY;
typedef vu32 any_vu32 TW_ANY;
typedef hu64 any_hu64 TW_ANY;

typedef union {
    tw_quad quad[TW_LANES / 4];
    vu32 whole;
} tw_quads;

TW_INLINE vu32 tw_load_u32(ptr address)
{
    return tw_at(vu32, address);
}

/* The elements of `a` and then of `b`, by number. `type` is theirs, and one of integers. */
#ifdef __clang__
#define tw_shuffle(type, a, b, ...) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define tw_shuffle(type, a, b, ...) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

#define tw_convert __builtin_convertvector
#define TW_SELF(lane) (lane)
#define TW_IOTA ((vu32){TW_EACH(TW_SELF)})

/* Ways to round to an integer, numbered as x86 has them. */
enum {
    TW_NEAREST = 8,
    TW_DOWN = 9,
    TW_UP = 10,
    TW_TOWARDS_ZERO = 11
};

/* `a` where every bit of `test` is set, and `b` where none is. */
#define tw_blend(type, ints, test, a, b)                                                           \
    ((type)(((ints)(test) & (ints)(a)) | (~(ints)(test) & (ints)(b))))

#endif
