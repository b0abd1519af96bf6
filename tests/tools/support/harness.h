/* Running kernels on the twin from a test. Link twin_test_support.
 *
 *     int out[4];
 *     twin_test_program *program;
 *     TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[0], source, ""));
 *     TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "fill", twin_test_range(4, 0), TWIN_TEST_ARRAY(out),
 *                                  TWIN_TEST_VALUE(int, 7)));
 *     twin_test_destroy(program);
 */
#ifndef TWIN_TESTS_SUPPORT_HARNESS_H
#define TWIN_TESTS_SUPPORT_HARNESS_H

#include "emu/emu.h"

/* The twin's own profile, with these changes. */
typedef struct twin_test_target {
    const char *name; /* for messages */
    twin_emitter emitter;
    uint32_t address_bits;   /* 0: 64 */
    uint32_t sub_group_size; /* 0: the profile's */
} twin_test_target;

/* Plain and lanes with 64 address bits, then both with 32. */
extern const twin_test_target twin_test_targets[4];

twin_emu_options twin_test_options(twin_test_target target);

typedef struct twin_test_program twin_test_program;

twin_status twin_test_build(twin_test_program **out, twin_test_target target, const char *text,
                            const char *options);
twin_status twin_test_build_file(twin_test_program **out, twin_test_target target, const char *path,
                                 const char *options);
twin_status twin_test_build_source(twin_test_program **out, const twin_emu_options *options,
                                   const twin_source *source);

/* On any back end, which the program takes over, also on failure. */
twin_status twin_test_build_on(twin_test_program **out, twin_backend *backend,
                               const twin_source *source);
void twin_test_destroy(twin_test_program *program);

/* Buffers and images are copied to the twin before a launch and, unless they are inputs, back. */
typedef struct twin_test_arg {
    twin_param_kind kind;
    const void *in; /* NULL makes a buffer a null pointer */
    void *out;
    uint64_t size;
    twin_image_layout image;
    uint32_t sampler;
    bool in_place; /* the twin uses `out` itself */
} twin_test_arg;

twin_test_arg twin_test_buffer(void *bytes, uint64_t size);
twin_test_arg twin_test_in_place(void *bytes, uint64_t size);
twin_test_arg twin_test_input(const void *bytes, uint64_t size);
twin_test_arg twin_test_value(const void *bytes, uint64_t size);
twin_test_arg twin_test_local(uint64_t size);
twin_test_arg twin_test_image(void *bytes, uint64_t size, twin_image_layout layout);
twin_test_arg twin_test_sampler(uint32_t sampler);

#define TWIN_TEST_ARRAY(array) twin_test_buffer(array, sizeof(array))
#define TWIN_TEST_INPUT(array) twin_test_input(array, sizeof(array))
#define TWIN_TEST_VALUE(type, ...) twin_test_value(&(type){__VA_ARGS__}, sizeof(type))

/* One dimension. A `local` of 0 leaves the choice to the twin. */
twin_range twin_test_range(uint64_t global, uint64_t local);

twin_status twin_test_launch(twin_test_program *program, const char *kernel, twin_range range,
                             const twin_test_arg *args, size_t arg_count);

/* What the latest launch printed. */
const char *twin_test_printed(const twin_test_program *program);

#define TWIN_TEST_RUN(program, kernel, range, ...)                                                 \
    twin_test_launch(program, kernel, range, (twin_test_arg[]){__VA_ARGS__},                       \
                     sizeof((twin_test_arg[]){__VA_ARGS__}) / sizeof(twin_test_arg))

/* For Criterion. */
#define TWIN_ASSERT_OK(call)                                                                       \
    do {                                                                                           \
        twin_status status_ = (call);                                                              \
        cr_assert_eq(status_, TWIN_OK, "%s", twin_last_error());                                   \
    } while (0)

#endif
