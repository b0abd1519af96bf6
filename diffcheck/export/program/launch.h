/* The types in which a launch is written. */

/* Bytes that are repeated as often as it takes to fill their place. */
typedef struct blob {
    const void *bytes;
    size_t size;
} blob;

/* Both texts are in pieces, up to a NULL. */
typedef struct unit_data {
    const char *const *source, *const *options;
} unit_data;

/* Scalars in a row. A RANGE is from `low` to `high`. The MEMBER values, as `low` has them, may come
 * in any order, in the places of their own kind and of PLACE. UNCHECKED values have no known bound,
 * and IGNORED ones are padding or were never set. */
typedef struct run_data {
    size_t count, size;
    enum {
        SIGNED,
        UNSIGNED,
        REAL
    } type;
    enum {
        EXACT,
        RANGE,
        UNCHECKED,
        PLACE,
        MEMBER,
        IGNORED
    } rule;
} run_data;

typedef struct memory_data {
    const char *name;
    size_t size, first, element; /* in bytes: of it all, before `name[0]`, and of an element */
    const run_data *runs;        /* taken again from the start at a count of 0 */
    unsigned long long strays;   /* so many wrong values may come from a legal difference of path */
    int is_loose;                /* some RANGE is too wide to tell right from wrong */
    blob initial, expected, low, high;
} memory_data;

typedef struct image_data {
    cl_mem_object_type type;
    cl_mem_flags flags;
    cl_image_format format;
    size_t texel, width, height, slices, row_pitch, slice_pitch;
} image_data;

typedef struct arg_data {
    const char *name;
    enum {
        VALUE,
        BUFFER,
        NULL_POINTER,
        LOCAL,
        IMAGE,
        SAMPLER
    } kind;
    size_t size, memory, offset;
    blob value;
    image_data image;
    struct {
        cl_bool is_normalized;
        cl_addressing_mode addressing;
        cl_filter_mode filter;
    } sampler;
} arg_data;

typedef struct launch_data {
    const unit_data *units;
    cl_uint unit_count;
    const memory_data *memories; /* both lists end with a NULL name */
    const arg_data *args;
    cl_uint dims;
    size_t global[3], local[3], offset[3];
    const char *kernel, *failed_device, *failed_driver;
    const char *doubt; /* unless empty, why no device can be blamed */
    int is_faulty;     /* the kernel is wrong, so no result of it is right */
    const char *key;
    unsigned long long seed;
    unsigned seconds;

    /* What the expected values take for granted. */
    cl_uint address_bits;
    int needs_subnormals, needs_full_profile, needs_sub_group_size;
} launch_data;
