/* A deep call runs on a POSIX thread of its own. */
#include "core/os/thread.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* GCC's frames take about 400 bytes for each level of a chain, and as much for each of the
 * parser's. The rest is for other compilers and flags, and for the sanitizers. */
enum {
    LEAST_STACK_BYTES = 8 << 20,
    MOST_STACK_BYTES = 256 << 20,
    STACK_BYTES_PER_LEVEL = 2048
};

typedef struct deep_call {
    twin_status (*work)(void *context);
    void *context;
    twin_status status;
    char *message;
} deep_call;

static void *run_deep_call(void *argument)
{
    deep_call *call = argument;
    fesetenv(FE_DFL_ENV);
    call->status = call->work(call->context);
    if (call->status != TWIN_OK) {
        call->message = strdup(twin_last_error());
    }
    return NULL;
}

twin_status twin_os_call_deep(uint64_t levels, twin_status (*work)(void *context), void *context)
{
    deep_call call = {.work = work, .context = context};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    const uint64_t bytes = LEAST_STACK_BYTES + levels * STACK_BYTES_PER_LEVEL;
    pthread_attr_setstacksize(&attributes, bytes < MOST_STACK_BYTES ? bytes : MOST_STACK_BYTES);
    int error = pthread_create(&thread, &attributes, run_deep_call, &call);
    pthread_attr_destroy(&attributes);
    if (error) {
        return twin_fail(TWIN_ERR_MEMORY, "cannot start a thread: %s", strerror(error));
    }
    pthread_join(thread, NULL);
    if (call.status != TWIN_OK) {
        twin_error_set("%s", call.message ? call.message : "out of memory");
        free(call.message);
    }
    return call.status;
}
