/* The checker's runners, which borrow a context's back ends. */
#include "api/runtime/runtime.h"

bool twin_context_has_other_device(const twin_context *context)
{
    const twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    return device && !twin_device_is_twin(&device->profile);
}

static twin_status lend_device(void *lender, twin_backend **out)
{
    const twin_context *context = lender;
    *out =
        context
            ->backends[twin_context_has_other_device(context) ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST];
    return TWIN_OK;
}

static twin_status lend_hand_written(void *lender, twin_backend **out,
                                     const twin_emu_options *options)
{
    (void)options;
    *out = &((twin_context *)lender)->hand_written.backend;
    return TWIN_OK;
}

static void take_back(void *lender, twin_backend *backend)
{
    const twin_context *context = lender;
    if (backend != context->backends[TWIN_SIDE_HOST] &&
        backend != context->backends[TWIN_SIDE_DEVICE]) {
        backend->ops->close(backend);
    }
}

twin_status twin_context_create_runner(twin_context *context, twin_runner **out)
{
    twin_supplier supplier = {.context = context,
                              .open_device =
                                  twin_context_has_other_device(context) ? lend_device : NULL,
                              .close = take_back};
    return twin_runner_create(out, &supplier);
}

/* With no device, a hand-written twin is compared with the translated one, never with itself.
 * Under a policy, the checker is given what the device has done, and never the device. */
twin_status twin_context_create_runners(twin_context *context)
{
    twin_supplier hand_written = {.context = context,
                                  .open_twin = lend_hand_written,
                                  .open_device = context->has_policy ? NULL : lend_device,
                                  .close = take_back};
    twin_status status = context->has_policy
                             ? twin_runner_create(&context->runner, &(twin_supplier){0})
                             : twin_context_create_runner(context, &context->runner);
    return status == TWIN_OK ? twin_runner_create(&context->hand_written_runner, &hand_written)
                             : status;
}
