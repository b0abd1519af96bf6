/* The one function of a mock loader. */
#ifndef TWIN_TESTS_LAYER_LOADERS_MOCK_H
#define TWIN_TESTS_LAYER_LOADERS_MOCK_H

#include <CL/cl_icd.h>

/* Gives the first platform, and the table through which to call it; or NULL. */
__attribute__((visibility("default"))) const cl_icd_dispatch *mock_start(cl_platform_id *out);

#endif
