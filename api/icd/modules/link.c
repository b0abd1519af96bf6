/* The library that an application links in place of the ICD loader. It exports OpenCL's functions,
 * and its only driver is the guarded one. */
#include "api/icd/route.h"

#include <pthread.h>

static const cl_icd_dispatch *guarded_driver;

/* The guarded driver has no platform only inside a worker of its own, which links no such library.
 */
static void find_driver(void)
{
    cl_platform_id platform = NULL;
    clIcdGetPlatformIDsKHR(1, &platform, NULL);
    guarded_driver = platform ? *(const cl_icd_dispatch **)platform : NULL;
}

/* A call with no object goes to the guarded driver, which also has the error for a missing one. */
static twin_icd_word call(size_t entry, const twin_icd_word arguments[TWIN_ICD_MOST_ARGUMENTS])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    const void *subject = twin_icd_subject(entry, arguments);
    const void *table = subject ? *(const void *const *)subject : guarded_driver;
    return table ? twin_icd_call(twin_icd_entry_of(table, entry), arguments)
                 : (twin_icd_word)CL_PLATFORM_NOT_FOUND_KHR;
}

#define FUNCTION(name, implementation)                                                             \
    TWIN_API twin_icd_function export_##name __asm__(#name);                                       \
    TWIN_ICD_DEFINE_THUNK(export_##name, call, name)
#include "api/icd/functions.def"
