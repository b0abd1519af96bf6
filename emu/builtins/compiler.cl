/* The __builtin_ functions of GCC and Clang for hints, traps, integers and memory. */

/* Hints. */

long __builtin_expect(long value, long expected)
{
    return value;
}

long __builtin_expect_with_probability(long value, long expected, float probability)
{
    return value;
}

long __builtin_unpredictable(long value)
{
    return value;
}

__for(A: READABLE_SPACES) void __builtin_prefetch(const A void *p)
{
}

__for(A: READABLE_SPACES) void __builtin_prefetch(const A void *p, int writes)
{
}

__for(A: READABLE_SPACES) void __builtin_prefetch(const A void *p, int writes, int locality)
{
}

DECLARE_UNDEFINED_IF(__not_as_aligned, int, "the pointer of __builtin_assume_aligned is misaligned")

__for(A: READABLE_SPACES)
A void *__builtin_assume_aligned(const A void *p, size_t alignment, size_t offset)
{
    return (A uchar *)p + __not_as_aligned(0, (((size_t)p - offset) & (alignment - 1)) != 0);
}

__for(A: READABLE_SPACES)
A void *__builtin_assume_aligned(const A void *p, size_t alignment)
{
    return __builtin_assume_aligned(p, alignment, 0);
}

/* Traps. Each is a finding, since it branches on an undefined value, and ends the work-item. */

/* emu/lower/traps.c makes every caller of this return. */
void __end_work_item(void)
{
}

#define TRAP(name, parameters, condition, why)                                                     \
    DECLARE_UNDEFINED_IF(__reached_##name, int, why)                                               \
    void __builtin_##name parameters                                                               \
    {                                                                                              \
        if (__reached_##name(condition, condition)) {                                              \
            __end_work_item();                                                                     \
        }                                                                                          \
    }

TRAP(trap, (void), true, "__builtin_trap() is reached")
TRAP(debugtrap, (void), true, "__builtin_debugtrap() is reached")
TRAP(unreachable, (void), true, "__builtin_unreachable() is reached")
TRAP(assume, (bool holds), !holds, "the condition of __builtin_assume is false")

/* Bits. */

DECLARE_UNDEFINED_IF(__undefined_if_no_bits, int,
                     "__builtin_clz and __builtin_ctz are undefined for 0; clz and ctz are not")

#define BIT_COUNTS(suffix, Word)                                                                   \
    int __builtin_clz##suffix(Word x)                                                              \
    {                                                                                              \
        return __undefined_if_no_bits((int)clz(x), x == 0);                                        \
    }                                                                                              \
    int __builtin_ctz##suffix(Word x)                                                              \
    {                                                                                              \
        return __undefined_if_no_bits((int)ctz(x), x == 0);                                        \
    }                                                                                              \
    int __builtin_ffs##suffix(__signed_of(Word) x)                                                 \
    {                                                                                              \
        return x == 0 ? 0 : (int)ctz(x) + 1;                                                       \
    }                                                                                              \
    int __builtin_clrsb##suffix(__signed_of(Word) x)                                               \
    {                                                                                              \
        return (int)clz((Word)(x < 0 ? ~x : x)) - 1;                                               \
    }                                                                                              \
    int __builtin_popcount##suffix(Word x)                                                         \
    {                                                                                              \
        return (int)popcount(x);                                                                   \
    }                                                                                              \
    int __builtin_parity##suffix(Word x)                                                           \
    {                                                                                              \
        return (int)popcount(x) & 1;                                                               \
    }

BIT_COUNTS(s, ushort)
BIT_COUNTS(, uint)
BIT_COUNTS(l, ulong)
BIT_COUNTS(ll, ulong)

#define BIT_MOVES(bits, Word)                                                                      \
    __op(rotl) Word __builtin_rotateleft##bits(Word x, Word count);                                \
    Word __builtin_rotateright##bits(Word x, Word count)                                           \
    {                                                                                              \
        return rotate(x, (Word)-count);                                                            \
    }                                                                                              \
    Word __builtin_bswap##bits(Word x)                                                             \
    {                                                                                              \
        return __reverse_bytes(x);                                                                 \
    }                                                                                              \
    Word __builtin_bitreverse##bits(Word x)                                                        \
    {                                                                                              \
        return __reverse_bits(x);                                                                  \
    }

BIT_MOVES(8, uchar)
BIT_MOVES(16, ushort)
BIT_MOVES(32, uint)
BIT_MOVES(64, ulong)

/* Integer arithmetic. */

#define ABS(name, T)                                                                               \
    T __builtin_##name(T x)                                                                        \
    {                                                                                              \
        return (T)abs(x);                                                                          \
    }

ABS(abs, int)
ABS(labs, long)
ABS(llabs, long)

/* The overflow tests take operands of any integer types. Each works out the exact result in 128
 * bits, of which these functions give the upper half. */
#define OPERANDS int uint long ulong

__for(X: OPERANDS, Y: OPERANDS) ulong __add_high(X x, Y y)
{
    return (ulong)(((ulong)x + (ulong)y < (ulong)x) - (x < 0) - (y < 0));
}

__for(X: OPERANDS, Y: OPERANDS) ulong __sub_high(X x, Y y)
{
    return (ulong)((y < 0) - (x < 0) - ((ulong)x < (ulong)y));
}

__for(X: OPERANDS, Y: OPERANDS) ulong __mul_high(X x, Y y)
{
    return mul_hi((ulong)x, (ulong)y) - (x < 0 ? (ulong)y : 0) - (y < 0 ? (ulong)x : 0);
}

#define TYPED_OVERFLOW(typed_name, name, T)                                                        \
    __for(A: WRITABLE_SPACES) bool __builtin_##typed_name##_overflow(T x, T y, A T *out)           \
    {                                                                                              \
        return __builtin_##name##_overflow(x, y, out);                                             \
    }

#define OVERFLOW(name, operator)                                                                   \
    __for(X: OPERANDS, Y: OPERANDS, T: INTEGERS, A: WRITABLE_SPACES)                               \
    bool __builtin_##name##_overflow(X x, Y y, A T *out)                                           \
    {                                                                                              \
        ulong low = (ulong)x operator (ulong)y;                                                    \
        *out = (T)low;                                                                             \
        return ((ulong)(T)low != low) | (__##name##_high(x, y) != ((T)low < 0 ? ~0UL : 0));        \
    }                                                                                              \
    TYPED_OVERFLOW(s##name, name, int)                                                             \
    TYPED_OVERFLOW(u##name, name, uint)                                                            \
    TYPED_OVERFLOW(s##name##l, name, long)                                                         \
    TYPED_OVERFLOW(u##name##l, name, ulong)                                                        \
    TYPED_OVERFLOW(s##name##ll, name, long)                                                        \
    TYPED_OVERFLOW(u##name##ll, name, ulong)

OVERFLOW(add, +)
OVERFLOW(sub, -)
OVERFLOW(mul, *)

#define WITH_CARRY(name, suffix, T)                                                                \
    __for(A: WRITABLE_SPACES) T __builtin_##name##c##suffix(T x, T y, T carry, A T *carry_out)     \
    {                                                                                              \
        T result;                                                                                  \
        bool first = __builtin_##name##_overflow(x, y, &result);                                   \
        *carry_out = first | __builtin_##name##_overflow(result, carry, &result);                  \
        return result;                                                                             \
    }
#define CARRIES(suffix, T) WITH_CARRY(add, suffix, T) WITH_CARRY(sub, suffix, T)

CARRIES(b, uchar)
CARRIES(s, ushort)
CARRIES(, uint)
CARRIES(l, ulong)
CARRIES(ll, ulong)

/* Memory. */

#define COPY(name)                                                                                 \
    __for(A: WRITABLE_SPACES, B: READABLE_SPACES)                                                  \
    A void *__builtin_##name(A void *to, const B void *from, size_t size)                          \
    {                                                                                              \
        for (size_t i = 0; i < size; i++) {                                                        \
            ((A uchar *)to)[i] = ((const B uchar *)from)[i];                                       \
        }                                                                                          \
        return to;                                                                                 \
    }

COPY(memcpy)
COPY(memcpy_inline)

__for(A: WRITABLE_SPACES, B: READABLE_SPACES)
A void *__builtin_memmove(A void *to, const B void *from, size_t size)
{
    bool backwards = (size_t)to - (size_t)from < size;
    for (size_t n = 0; n < size; n++) {
        size_t i = backwards ? size - 1 - n : n;
        ((A uchar *)to)[i] = ((const B uchar *)from)[i];
    }
    return to;
}

#define FILL(name)                                                                                 \
    __for(A: WRITABLE_SPACES) A void *__builtin_##name(A void *to, int byte, size_t size)          \
    {                                                                                              \
        for (size_t i = 0; i < size; i++) {                                                        \
            ((A uchar *)to)[i] = (uchar)byte;                                                      \
        }                                                                                          \
        return to;                                                                                 \
    }

FILL(memset)
FILL(memset_inline)

/* C fixes only the sign of the result: compilers give the bytes' difference, or else 1 or -1. */
__for(A: READABLE_SPACES, B: READABLE_SPACES)
int __builtin_memcmp(const A void *left, const B void *right, size_t size)
{
    int difference = 0;
    for (size_t i = 0; i < size && difference == 0; i++) {
        difference = ((const A uchar *)left)[i] - ((const B uchar *)right)[i];
    }
    return __either(difference, clamp(difference, -1, 1));
}

__for(A: READABLE_SPACES) size_t __builtin_strlen(const A char *text)
{
    size_t length = 0;
    while (text[length]) {
        length++;
    }
    return length;
}
