// What a compiler makes of size_t and of structs. The answers are the same with 32 and with 64
// address bits.

#define OFFSET(object, field) (uint)((private char *)&(object).field - (private char *)&(object))

// Each answer is 1. `one` is an argument so that the arithmetic is left for the device to do.
kernel void probe_size_t(global int *holds, uint one)
{
    uint bits = 8 * sizeof(size_t);
    size_t highest = (size_t)0 - one;
    struct {
        char before;
        size_t size;
        char after;
    } mixed;

    holds[0] = bits == 32 || bits == 64;
    holds[1] = (sizeof(ptrdiff_t) == sizeof(size_t)) & (sizeof(uintptr_t) == sizeof(size_t));
    holds[2] = sizeof(global void *) == sizeof(size_t);
    holds[3] = sizeof(get_global_id(0)) == sizeof(size_t);
    holds[4] = popcount((ulong)highest) == bits; // unsigned, and as wide as sizeof says
    holds[5] = highest + one == 0;
    holds[6] = (size_t)one << (bits - 1) == highest / 2 + 1;
    holds[7] = (ptrdiff_t)0 - (int)one < 0;
    holds[8] = &holds[one] - &holds[3 * one] == -2;
    holds[9] = (OFFSET(mixed, size) == sizeof(size_t)) & (sizeof mixed == 3 * sizeof(size_t));
}

typedef struct {
    char a;
    short b;
    char c;
    long d;
    int e;
} Scalars;

typedef struct {
    char a;
    float3 b; // takes the room of a float4
    uchar2 c;
    short8 d;
    char3 e;
} Vectors;

typedef struct {
    char a;
    Scalars b;
    short c[3];
    union {
        char bytes[5];
        int word;
    } d;
    char e;
} Nested;

typedef struct __attribute__((packed)) {
    char a;
    int b;
    short c;
    long d;
    char e;
} Packed;

typedef struct {
    char a;
    int b __attribute__((aligned(32)));
    char c;
    short d __attribute__((aligned(8)));
    char e;
} Aligned;

#define MEASURE(Type, row)                                                                         \
    do {                                                                                           \
        Type object;                                                                               \
        (row)[0] = OFFSET(object, b);                                                              \
        (row)[1] = OFFSET(object, c);                                                              \
        (row)[2] = OFFSET(object, d);                                                              \
        (row)[3] = OFFSET(object, e);                                                              \
        (row)[4] = sizeof object;                                                                  \
    } while (0)

// Five numbers for each struct: the offsets of its fields after the first, and its size.
kernel void probe_layout(global uint *layouts)
{
    MEASURE(Scalars, layouts);
    MEASURE(Vectors, layouts + 5);
    MEASURE(Nested, layouts + 10);
    MEASURE(Packed, layouts + 15);
    MEASURE(Aligned, layouts + 20);
}
