/* Making up a case for a kernel that has none, from its signature. */
#ifndef TWIN_DIFFCHECK_DERIVE_H
#define TWIN_DIFFCHECK_DERIVE_H

#include "emu/emu.h"

#include <jansson.h>

/* Adds "kernel", "global", "local" and "args" to a case's document, such that a typical kernel
 * stays in bounds. `wanted` fixes the global size unless its `dims` is 0, and the local size unless
 * that is zeros. `source` is the text that tells how the kernel reads its images. */
twin_status twin_case_derive(json_t *document, const twin_signature *signature,
                             const twin_kernel_facts *facts, const twin_range *wanted,
                             const char *source);

#endif
