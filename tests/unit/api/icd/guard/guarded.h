/* The fixture of tests/unit/api/icd/fixture.h, on the guarded driver over PoCL. */
#ifndef TWIN_TESTS_ICD_GUARDED_H
#define TWIN_TESTS_ICD_GUARDED_H

#include "tests/unit/api/icd/fixture.h"

#include "cltwin_opencl.h"

enum {
    ITEMS = 64
};

/* `bump` adds its second argument to each element of its first. */
extern const char guarded_source[];

/* What the callback has heard: how often each reason, and the latest message. */
typedef struct guarded_fallbacks {
    unsigned reasons[TWIN_REASON_UNVERIFIED + 1];
    char message[1024];
} guarded_fallbacks;

extern guarded_fallbacks heard;

void guarded_open(void);

/* Sets the callback of the fixture's context. */
void guarded_listen(void);
twin_counts guarded_counts(void);

/* A buffer of ITEMS ints that count from 0. */
cl_mem guarded_series(cl_mem_flags flags);

/* Launches `bump` in place. */
void guarded_bump(cl_kernel bump, cl_mem values, cl_int step);
void guarded_expect_series(cl_mem values, cl_int first);

/* Launches the program's `bump` three times, expects the right sums, and releases the program. */
void guarded_bump_thrice(cl_program program);

cl_program guarded_build(const char *text);

#define ASSERT_HEARD(words) cr_assert(strstr(heard.message, words), "heard: %s", heard.message)

#endif
