/* What a twin and the code that launches it agree on. Like every support header it needs no system
 * header, since parsing those would be most of the time that a small twin takes to compile. */
#ifndef TW_ABI_H
#define TW_ABI_H

typedef _Bool b1;
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef u16 f16; /* the bits of a half */
typedef float f32;
typedef double f64;
typedef u8 *ptr;

#define TW_INLINE static inline __attribute__((always_inline, unused))
#define TW_OUTLINE static __attribute__((noinline, unused))

/* OpenCL's largest type is this large, and as strictly aligned. */
#define TW_ALIGN 128

/* Address spaces, numbered as twin_space is. */
enum {
    TW_PRIVATE = 0,
    TW_GLOBAL = 1,
    TW_LOCAL = 3
};

typedef struct tw_image {
    ptr data;
    u64 width, height, depth, layers, row_pitch, slice_pitch;
    u32 kind, channel_order, channel_type;
} tw_image;

/* One for each parameter. A scalar or a sampler is itself. A buffer, an image, and a vector or
 * struct by value are a `ptr`. A local pointer is its `u64` offset among the local arguments. */
typedef union tw_arg {
    u8 u8;
    u16 u16;
    u32 u32;
    u64 u64;
    f16 f16;
    f32 f32;
    f64 f64;
    ptr ptr;
} tw_arg;

/* Memory that a kernel can point into, and its address as a 32-bit target sees it. */
typedef struct tw_region {
    ptr host;
    u64 size;
    u32 device;
} tw_region;

/* The 32-bit addresses of a thread's own memory and stack, and of the first region. */
#define TW_DEVICE_STACK 0x00100000u
#define TW_DEVICE_STACK_BYTES 0x00800000u
#define TW_DEVICE_THREAD 0x01000000u
#define TW_DEVICE_REGIONS 0x20000000u

typedef struct tw_launch {
    u32 dims;
    u32 threads; /* 0: as OpenMP chooses */
    u64 global[3], offset[3], groups[3];
    u32 local[3]; /* the last group of a dimension may be smaller */
    u32 sub_group_size;
    const tw_arg *args;
    u64 local_bytes; /* that the arguments take */
    ptr statics;     /* the program's global and constant variables */
    const tw_region *regions;
    u32 region_count;
    int (*print)(void *sink, const char *format, const u64 *words, u32 count);
    void *sink;
    b1 chained; /* groups may wait for earlier ones, so threads take them one at a time */
} tw_launch;

/* The group that a thread is running, and that thread's memory. */
typedef struct tw_group {
    const tw_launch *launch;
    u64 id[3];
    u64 first[3]; /* the global id of its first work-item */
    u32 size[3], count;
    ptr local, local_args, scratch; /* one block, in this order */
    ptr frames;                     /* what its work-items keep across barriers */
    ptr spill;                      /* private variables that are too large for the stack */
    ptr end, stack;
    const struct tw_code *code;
} tw_group;

/* One kernel, compiled one way. */
typedef struct tw_code {
    void (*run)(const tw_group *group);
    u64 local_bytes, frame_bytes, spill_bytes;
    /* A frame serves `width` work-items in each of `rows` rows, or `width` consecutive ones
     * if `rows` is 0. */
    u32 width, rows;
    b1 by_rows;    /* no loop reads the same in every row, so long rows suit it better than tiles */
    b1 transposed; /* its launch must have the first two dimensions exchanged */
} tw_code;

#endif
