/* Making up a case for a kernel that has none, from its signature. */
#ifndef TWIN_DIFFCHECK_DERIVE_H
#define TWIN_DIFFCHECK_DERIVE_H

#include "core/node.h"
#include "diffcheck/case/case.h"

/* Adds "kernel", "global", "local" and "args" to a case's document, such that a typical kernel
 * stays in bounds. `wanted` fixes the global size unless its `dims` is 0, and the local size unless
 * that is zeros. `source` is the text that tells how the kernel reads its images. */
void twin_case_derive(const twin_node *root, const twin_signature *signature,
                      const twin_kernel_facts *facts, const twin_range *wanted, const char *source);

/* Whether a parameter's name says nothing of what its value should be. */
bool twin_guess_is_blind(const char *name);

/* A flag can lead a kernel down a path that the first guess does not. So if a made-up case shows no
 * fault, this tries 0 and 1 for each scalar that was a blind guess, and replaces the case with the
 * first that shows one. `given` lists, up to a NULL, the user's own arguments as NAME=VALUE. */
void twin_case_seek_fault(twin_case **self, const char *const *given);

#endif
