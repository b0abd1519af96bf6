/* A loader layer that makes chosen OpenCL calls fail, and counts the objects that are alive. The
 * faults that it causes are simulated. A test steers it from the same process. */
#ifndef TWIN_TESTS_FALLBACK_LAYER_FAILING_H
#define TWIN_TESTS_FALLBACK_LAYER_FAILING_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct failing_control {
    long calls;         /* so far, of those that `only` lets count */
    long fail_at;       /* the number of the call to fail, from 1; 0 for none */
    bool stays_failed;  /* every later call fails too, as on a device that is lost */
    const char *only;   /* the name of the only function to count, or NULL */
    const char *failed; /* the name of the first that was failed */
    long objects;
} failing_control;

/* Call it before OpenCL is first used. The layer stays loaded. */
static inline failing_control *failing_attach(void)
{
    setenv("OPENCL_LAYERS", TWIN_FAILING_LAYER, 1);
    return dlsym(dlopen(TWIN_FAILING_LAYER, RTLD_NOW), "failing_state");
}

#endif
