/* Saving what a run left, for a closer look in NumPy. */
#ifndef TWIN_DIFFCHECK_SAVE_H
#define TWIN_DIFFCHECK_SAVE_H

#include "core/output.h"
#include "diffcheck/case/trial.h"

/* Writes PREFIX.ARGUMENT.npy for each buffer and image, if the outcome is DONE. */
twin_status twin_trial_save(const twin_trial *trial, const twin_outcome *outcome,
                            const twin_files *files, const char *prefix);

#endif
