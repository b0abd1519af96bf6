/* Linked into every suite, so that a test sees PoCL alone until it chooses another driver, whatever
 * the machine has installed. TWIN_TEST_KEEP_DRIVERS=1 leaves the loader's variables as they are. */
#include <stdlib.h>

__attribute__((constructor)) static void choose_pocl(void)
{
    if (!getenv("TWIN_TEST_KEEP_DRIVERS")) {
        setenv("OCL_ICD_VENDORS", TWIN_TEST_VENDORS, 1);
        unsetenv("OCL_ICD_FILENAMES");
        unsetenv("OPENCL_LAYERS");
        /* A suite that starts itself as a worker has chosen that worker's driver. */
        setenv("TWIN_TEST_KEEP_DRIVERS", "1", 1);
    }
}
