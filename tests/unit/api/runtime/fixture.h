/* What the tests of the public API share. They link the shared library, and so reach only what it
 * exports. */
#ifndef TWIN_TESTS_API_FIXTURE_H
#define TWIN_TESTS_API_FIXTURE_H

#include "cltwin.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

/* The device is PoCL, unless the test has called fixture_hide_devices(). */
twin_context *fixture_context(twin_mode mode);
twin_context *fixture_context_with(const twin_context_options *options);
void fixture_hide_devices(void);

twin_kernel *fixture_kernel(twin_context *context, const char *source, const char *name);
twin_buffer *fixture_buffer(twin_context *context, const void *bytes, uint64_t size);
twin_status fixture_launch(twin_kernel *kernel, twin_mode mode, uint64_t items);

/* Asserts that the buffer starts with these bytes. */
void fixture_expect(twin_buffer *buffer, const void *bytes, uint64_t size);

/* Destroys all that the functions above made, contexts first. A suite's `fini`. */
void fixture_release(void);

#define FIXTURE_SET(kernel, ...)                                                                   \
    twin_kernel_set_all(kernel, (twin_argument[]){__VA_ARGS__},                                    \
                        sizeof((twin_argument[]){__VA_ARGS__}) / sizeof(twin_argument))

#define FIXTURE_EXPECT(buffer, type, ...)                                                          \
    fixture_expect(buffer, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

#endif
