/* Kernels for testing compilers (docs/fuzz.md): generated ones, which are well defined by
 * construction, and variations of a given one, which compute what it does. */
#ifndef TWIN_DIFFCHECK_FUZZ_H
#define TWIN_DIFFCHECK_FUZZ_H

#include "diffcheck/case/case.h"
#include "diffcheck/report/report.h"

typedef struct twin_generator twin_generator;

/* It lives in the arena, whose `escape` is set. */
twin_generator *twin_generator_create(twin_arena *arena);

typedef struct twin_fuzz_feature {
    const char *name;
    const char *description;
    unsigned percent; /* of the kernels that may use it */
} twin_fuzz_feature;

/* NULL past the last. */
const twin_fuzz_feature *twin_generator_feature(const twin_generator *generator, size_t index);

/* Lets every kernel use a feature, or none. TWIN_ERR_ARGUMENT for an unknown name. */
twin_status twin_generator_force(twin_generator *generator, const char *feature, bool on);

typedef struct twin_generated {
    twin_case *self;
    twin_embedded_file files[3]; /* its source and its case file, which `self` reads from here */
    twin_arena arena;
} twin_generated;

/* The kernel depends on nothing but the seed, the number and the features that were forced. `out`
 * must not be moved, and the caller releases it whatever the status. */
twin_status twin_generator_make(const twin_generator *generator, uint64_t seed, uint64_t number,
                                twin_generated *out);
void twin_generated_release(twin_generated *generated);

typedef struct twin_variation {
    twin_case self; /* the original's, with another name and source; not to be destroyed */
    twin_source_unit unit;
    twin_arena arena;
} twin_variation;

/* Varies the source as `target` sees it, for the case's range or any smaller one. `out` borrows
 * from `original` and must not be moved. The caller releases it, whatever the status. */
twin_status twin_variation_make(twin_variation *out, const twin_case *original,
                                const twin_profile *target, uint64_t seed, uint64_t number);
void twin_variation_release(twin_variation *variation);

/* Gives a failing result its likely cause. `reduced` and `device` are from the check of the
 * smallest source that is known to fail so; `reduced` may be `result` itself. */
void twin_fuzz_cause_set(twin_result *result, const twin_result *reduced,
                         const twin_outcome *device, const twin_source *source,
                         const twin_profile *target);

/* Appends, for each device, the results that have a cause, in groups. */
void twin_report_write_causes(const twin_report *report, twin_text *out);

#endif
