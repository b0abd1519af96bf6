/* Why the twin stands in, and telling the application. */
#include "api/runtime/runtime.h"

#include <stdio.h>

const char *twin_context_device_name(const twin_context *context)
{
    const char *name = context ? context->device.entry.profile.name : "";
    return *name ? name : NULL;
}

void twin_cause_set(twin_cause *cause, twin_reason reason, const char *message)
{
    twin_text text = {0};
    twin_text_add(&text, message);
    twin_text_release(&cause->message);
    *cause = (twin_cause){reason, text};
}

void twin_cause_describe(twin_cause *cause, twin_reason reason, const twin_result *result)
{
    if (!twin_result_is_failure(result)) {
        twin_cause_set(cause, reason,
                       result->reason ? result->reason
                                      : "the results differ, and no proof acquits the device");
        return;
    }
    const twin_finding *gravest = &result->findings[0];
    twin_cause_set(cause, reason, "");
    if (gravest->place.line) {
        twin_text_format(&cause->message, "%s:%u: ", gravest->place.file, gravest->place.line);
    }
    twin_text_format(&cause->message, "%s: %s", twin_verdict_name(gravest->verdict),
                     gravest->message);
}

twin_reason twin_reason_of(twin_status status, twin_reason otherwise)
{
    switch (status) {
    case TWIN_ERR_CRASH:
        return TWIN_REASON_CRASH;
    case TWIN_ERR_TIMEOUT:
        return TWIN_REASON_HANG;
    case TWIN_ERR_MEMORY:
        return TWIN_REASON_NO_MEMORY;
    case TWIN_ERR_UNSUPPORTED:
        return TWIN_REASON_UNSUPPORTED;
    default:
        return otherwise;
    }
}

void twin_fallback_log(const twin_fallback *fallback)
{
    if (!fallback->repeats) {
        fprintf(stderr, "cltwin: %s: %s%s%s\n", twin_reason_name(fallback->reason),
                fallback->kernel ? fallback->kernel : "", fallback->kernel ? ": " : "",
                fallback->message);
    }
}

void twin_context_notify(const twin_context *context, twin_fallback fallback)
{
    fallback.device = twin_context_device_name(context);
    if (context->settings.logs) {
        twin_fallback_log(&fallback);
    }
    if (context->on_fallback) {
        context->on_fallback(&fallback, context->user);
    }
}
