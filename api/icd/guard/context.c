/* A guarded context, and the extension that tells the application of its launches. */
#include "api/icd/guard/guard.h"

#include "cltwin_opencl.h"

#include <stdlib.h>

twin_guard_hooks twin_guard_layer;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, twin_guard) guards; /* the newest first */

static void pass_on(const twin_fallback *fallback, void *user)
{
    twin_guard *guard = user;
    if (twin_guard_layer.conclude) {
        twin_text_release(&guard->cause);
        twin_text_add(&guard->cause, fallback->message);
    }
    if (guard->on_fallback) {
        guard->on_fallback(fallback, guard->user);
    }
}

/* Many applications never release their context. A verdict that is about to come should still be
 * recorded, but the application may no longer be fit to hear of it. */
static void collect_last_verdicts(void)
{
    if (pthread_mutex_trylock(&list_lock) != 0) {
        return;
    }
    for (twin_guard *guard = LIST_FIRST(&guards); guard; guard = LIST_NEXT(guard, link)) {
        if (guard->runtime && pthread_mutex_trylock(&guard->lock) == 0) {
            guard->on_fallback = NULL;
            twin_context_collect_verdicts(guard->runtime, guard->runtime->settings.verdict_seconds);
            pthread_mutex_unlock(&guard->lock);
        }
    }
    pthread_mutex_unlock(&list_lock);
}

static void watch_exit(void)
{
    atexit(collect_last_verdicts);
}

static twin_status open_runtime(twin_guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.on_fallback = pass_on;
    options.user = guard;
    twin_status status =
        twin_context_create_on(&guard->runtime, &options, guard->device->real, twin_guard_worker());
    if (status == TWIN_OK) {
        guard->runtime->observer = twin_guard_layer.observe;
        guard->runtime->observer_user = guard->device;
    }
    if (status == TWIN_OK && guard->device->absence) {
        twin_cause_set(&guard->runtime->device.absence, TWIN_REASON_NO_DEVICE,
                       guard->device->absence);
    }
    return status;
}

twin_status twin_guard_create(twin_guard **out, cl_context handle, cl_device_id device,
                              bool is_real)
{
    twin_guard *guard = *out = malloc(sizeof *guard);
    if (!guard) {
        return twin_fail_memory();
    }
    *guard = (twin_guard){.handle = handle,
                          .device = device,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .handles_lock = PTHREAD_MUTEX_INITIALIZER};
    twin_status status = is_real ? TWIN_OK : open_runtime(guard);
    pthread_mutex_lock(&list_lock);
    LIST_INSERT_HEAD(&guards, guard, link);
    pthread_mutex_unlock(&list_lock);
    return status;
}

void twin_guard_destroy(twin_guard *guard)
{
    if (!guard) {
        return;
    }
    pthread_mutex_lock(&list_lock);
    LIST_REMOVE(guard, link);
    pthread_mutex_unlock(&list_lock);
    twin_context_destroy(guard->runtime);
    if (guard->real_queue) {
        guard->real->cl->clReleaseCommandQueue(guard->real_queue);
    }
    if (guard->real_context) {
        guard->real->cl->clReleaseContext(guard->real_context);
    }
    twin_text_release(&guard->cause);
    free(guard);
}

twin_guard *twin_guard_find(cl_context handle)
{
    pthread_mutex_lock(&list_lock);
    twin_guard *guard = LIST_FIRST(&guards);
    while (guard && guard->handle != handle) {
        guard = LIST_NEXT(guard, link);
    }
    pthread_mutex_unlock(&list_lock);
    return guard;
}

void twin_guard_note_unguarded(twin_guard *guard, const char *kernel, const char *why)
{
    twin_policy_settings settings = twin_policy_defaults();
    twin_policy_read_environment(&settings);
    twin_text message = {0};
    twin_text_format(&message, "it is not guarded, as %s", why);
    const twin_fallback fallback = {.reason = TWIN_REASON_UNVERIFIED,
                                    .kept = TWIN_MODE_DEVICE,
                                    .kernel = kernel,
                                    .device = guard->device->profile.name,
                                    .message = twin_text_string(&message),
                                    .repeats = guard->unguarded_launches++};
    if (settings.logs) {
        twin_fallback_log(&fallback);
    }
    pass_on(&fallback, guard);
    if (twin_guard_layer.conclude) {
        twin_guard_layer.conclude(guard->device, kernel, NULL, fallback.message);
    }
    twin_text_release(&message);
}

cl_int twin_guard_finish(twin_guard *guard)
{
    pthread_mutex_lock(&guard->lock);
    twin_status status = twin_context_finish(guard->runtime);
    pthread_mutex_unlock(&guard->lock);
    return status == TWIN_OK ? CL_SUCCESS : twin_icd_report(guard->handle, CL_OUT_OF_RESOURCES);
}

static cl_int CL_API_CALL set_callback(cl_context context, twin_fallback_function function,
                                       void *user)
{
    twin_guard *guard = twin_guard_find(context);
    if (!guard) {
        return CL_INVALID_CONTEXT;
    }
    pthread_mutex_lock(&guard->lock);
    guard->on_fallback = function;
    guard->user = user;
    pthread_mutex_unlock(&guard->lock);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_counts(cl_context context, size_t size, twin_counts *out)
{
    twin_guard *guard = twin_guard_find(context);
    if (!guard || !out) {
        return guard ? CL_INVALID_VALUE : CL_INVALID_CONTEXT;
    }
    pthread_mutex_lock(&guard->lock);
    twin_counts counts = guard->runtime ? *twin_context_counts(guard->runtime) : (twin_counts){0};
    counts.unverified += guard->unguarded_launches;
    pthread_mutex_unlock(&guard->lock);
    memset(out, 0, size);
    memcpy(out, &counts, size < sizeof counts ? size : sizeof counts);
    return CL_SUCCESS;
}

void *twin_guard_find_extension(const char *name)
{
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clSetFallbackCallbackTWIN", (void *)(clSetFallbackCallbackTWIN_fn){set_callback}},
        {"clGetLaunchCountsTWIN", (void *)(clGetLaunchCountsTWIN_fn){get_counts}},
        {"clGetGLContextInfoKHR", (void *)clGetGLContextInfoKHR},
        {"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL},
    };
    for (size_t i = 0; i < TWIN_COUNT(functions); i++) {
        if (strcmp(name, functions[i].name) == 0) {
            return functions[i].function;
        }
    }
    return NULL;
}
