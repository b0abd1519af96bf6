/* A buffer of more than 2^32 elements: it works on the twin with the 64-bit index type, and is
 * refused with the 32-bit one. It needs a little over 4 GiB of memory. */
#include "tests/unit/api/runtime/fallback/tools/tool.h"

#include <inttypes.h>
#include <stdbool.h>

#define COUNT ((UINT64_C(1) << 32) + 4096)

static const char source[] = "kernel void mark(global uchar *x)\n"
                             "{\n"
                             "    twin_index i = get_global_id(0);\n"
                             "    x[i] += i + (i >> 12) + 7 * (i >> 31);\n"
                             "}\n";

/* An index that wrapped would add to some element twice. */
static uint64_t errors_count(twin_buffer *buffer)
{
    static uint8_t piece[1 << 20];
    uint64_t errors = 0;
    for (uint64_t at = 0; at < COUNT; at += sizeof piece) {
        uint64_t size = COUNT - at < sizeof piece ? COUNT - at : sizeof piece;
        must(twin_buffer_read(buffer, at, size, piece));
        for (uint64_t i = at; i < at + size; i++) {
            errors += piece[i - at] != (uint8_t)(i + (i >> 12) + 7 * (i >> 31));
        }
    }
    return errors;
}

static bool behaves(uint32_t bits)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    options.index_bits = bits;
    twin_context *context;
    twin_buffer *buffer;
    must(twin_context_create(&context, &options));
    must(twin_buffer_create(&buffer, context, COUNT, NULL));
    twin_kernel *kernel = must_kernel(context, source, "mark");
    twin_status status = twin_kernel_set(kernel, "x", twin_arg_buffer(buffer));
    bool is_right = bits == 32 && status == TWIN_ERR_ARGUMENT;
    if (status == TWIN_OK) {
        must(twin_kernel_launch(kernel, &(twin_range){.dims = 1, .global = {COUNT}}, NULL));
        uint64_t errors = errors_count(buffer);
        printf("%u bits: %" PRIu64 " of %" PRIu64 " elements are wrong\n", bits, errors, COUNT);
        is_right = bits == 64 && errors == 0;
    } else {
        printf("%u bits: %s\n", bits, twin_last_error());
    }
    twin_kernel_destroy(kernel);
    twin_buffer_destroy(buffer);
    twin_context_destroy(context);
    return is_right;
}

int main(void)
{
    bool refuses = behaves(32);
    return !(behaves(64) && refuses);
}
