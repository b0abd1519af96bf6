/* One case on one device: the source as that device sees it, the launch, and the check. */
#ifndef TWIN_DIFFCHECK_TRIAL_H
#define TWIN_DIFFCHECK_TRIAL_H

#include "core/output.h"
#include "diffcheck/case/case.h"

typedef struct twin_trial {
    twin_result result;
    twin_check_outputs outputs;
    twin_profile target; /* the device's, with the vendor macros that the source tests */
    const twin_signature *signature; /* NULL, and the binding empty, if this target has none */
    twin_binding binding;
    twin_module *module;
    twin_check_request request; /* with no launch if `signature` is NULL */
    twin_text log;              /* what is wrong with the source, after TWIN_ERR_SOURCE */
} twin_trial;

/* `device` is the profile of the runner's device or, with none, the one that the twin takes on.
 * Fails for bad input; what only this device cannot take is a result. The caller releases `out`,
 * whatever the status. */
twin_status twin_trial_run(twin_trial *out, twin_runner *runner, const twin_profile *device,
                           const twin_case *self, uint64_t seed, const twin_check_options *options);

/* All of that but the check itself, which `request` is ready for. */
twin_status twin_trial_prepare(twin_trial *out, twin_runner *runner, const twin_profile *device,
                               const twin_case *self, uint64_t seed,
                               const twin_check_options *options);
void twin_trial_release(twin_trial *trial);

/* Writes PREFIX.ARGUMENT.npy for each buffer and image, if the outcome is DONE. */
twin_status twin_trial_save(const twin_trial *trial, const twin_outcome *outcome,
                            const twin_files *files, const char *prefix);

/* Parses the source as the runner's device sees it, after adding to `target` the vendor macros that
 * the source tests. A device that cannot be asked within `seconds` leaves a note. */
twin_status twin_module_create_as_device(twin_module **out, twin_runner *runner,
                                         const twin_source *source, twin_profile *target,
                                         double seconds, twin_result *notes);

/* Fails with a message that suggests another name. */
twin_status twin_kernel_find(const twin_module *module, const char *kernel, size_t *index);

#endif
