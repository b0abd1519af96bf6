/* Reading the option structs that callers give, which may be of another version's size. */
#include "api/runtime/runtime.h"

#include "diffcheck/policy/suppress.h"

#include <string.h>

twin_status twin_options_read(void *out, size_t size, const void *given, const char *type)
{
    enum {
        LARGEST = 4096
    };
    memset(out, 0, size);
    if (!given) {
        return TWIN_OK;
    }
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > LARGEST) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s has the size %zu: start from its _INIT macro", type,
                         given_size);
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i]) {
            return twin_fail(TWIN_ERR_UNSUPPORTED, "%s sets a field that cltwin %s does not have",
                             type, TWIN_VERSION_TEXT);
        }
    }
    memcpy(out, given, given_size < size ? given_size : size);
    return TWIN_OK;
}

twin_status twin_mode_check(twin_mode mode)
{
    if ((unsigned)mode > TWIN_MODE_BOTH) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%u is not a twin_mode", (unsigned)mode);
    }
    return TWIN_OK;
}

twin_status twin_launch_options_checks(const twin_launch_options *options,
                                       const twin_context *context, twin_check_options *out)
{
    out->threads = context->twin_options.threads;
    out->tolerance = options->tolerance;
    out->quick = options->quick != 0;
    out->budget = options->budget;
    out->prefers_twin = context->prefers_twin;
    out->suppressions = options->suppress;
    twin_status status = twin_suppressions_check(options->suppress);
    return status == TWIN_OK
               ? twin_assumptions_check(options->assume_lockstep, options->assume_sub_group_size,
                                        options->assume_address_bits, &out->assumed)
               : status;
}
