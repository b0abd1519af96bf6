/* Small kernels under the checks. A trial's `body` goes into
 *
 *     kernel void k(global int *out, global int *in, local int *tmp, int n) {
 *         int gid = get_global_id(0), lid = get_local_id(0), group = get_group_id(0);
 *
 * `out` and `in` have an element for each work-item, and `tmp` one for each of a group's. `out`
 * starts as zeros and `in` as 0, 1, 2... LOCAL and GLOBAL are the barriers with one fence. */
#ifndef TWIN_TESTS_SANITIZE_TRIAL_H
#define TWIN_TESTS_SANITIZE_TRIAL_H

#include "emu/inspect.h"

#include <criterion/criterion.h>

typedef struct trial {
    const char *body;
    const char *before;     /* goes before the kernel */
    const char *parameters; /* more of them, each after a comma: 4 by 4 images of R floats */
    const char *qualifier;  /* of the pointer `out` */
    uint64_t global, local; /* 64 by default, in groups of 16 */
    int n;
    bool aliased; /* `out` is `in` */
    bool blank;   /* nothing has set `out`, nor `in` from its element 32 on */
    bool
        compiled; /* it is checked in compiled code too. CLTWIN_HOLD_COMPILED=1 sets this for all */
    bool c2;      /* OpenCL C 2.0 */
    uint32_t address_bits, sub_group_size;
    twin_inspect_options options;
} trial;

typedef struct outcome {
    char faults[2048]; /* a line for each: "kind: message {action} {action}" */
    size_t fault_count;
    char warnings[2048];        /* likewise, each after "if exploited: " or "harmless: " */
    twin_inspect_report report; /* without its faults */
    bool is_volatile;           /* of the first fault */
    uint32_t lines[2];          /* likewise; the body starts at 1 */
    int out[64];
    uint64_t unset; /* a bit for each of those whose first byte is left unset */
} outcome;

/* What batches have found clean is run again without them, and must come out the same. So must
 * what is `compiled`, which gives the report its `is_compiled`. */
outcome trial_run(trial t);

#define RUN(...) trial_run((trial){.body = __VA_ARGS__})

#define EXPECT_CLEAN(...)                                                                          \
    do {                                                                                           \
        outcome o_ = RUN(__VA_ARGS__);                                                             \
        cr_expect(o_.fault_count == 0 && o_.report.complete, "not clean:\n%s", o_.faults);         \
    } while (0)

/* There is just one fault, and its line has these words. */
#define EXPECT_FAULT(words, ...)                                                                   \
    do {                                                                                           \
        outcome o_ = RUN(__VA_ARGS__);                                                             \
        cr_expect(o_.fault_count == 1 && strstr(o_.faults, words), "not \"%s\" but:\n%s", words,   \
                  o_.faults);                                                                      \
    } while (0)

/* There is no fault, and no warning either. */
#define EXPECT_SILENT(...)                                                                         \
    do {                                                                                           \
        outcome o_ = RUN(__VA_ARGS__);                                                             \
        cr_expect(!o_.fault_count && !*o_.warnings && o_.report.complete, "not silent:\n%s%s",     \
                  o_.faults, o_.warnings);                                                         \
    } while (0)

/* There is no fault, and the warnings have these words. */
#define EXPECT_WARNING(words, ...)                                                                 \
    do {                                                                                           \
        outcome o_ = RUN(__VA_ARGS__);                                                             \
        cr_expect(!o_.fault_count && strstr(o_.warnings, words), "not \"%s\" but:\n%s%s", words,   \
                  o_.faults, o_.warnings);                                                         \
    } while (0)

#endif
