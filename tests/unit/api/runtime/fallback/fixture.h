/* Contexts under a policy, with a trust folder of their own and a record of their fallbacks. */
#ifndef TWIN_TESTS_FALLBACK_FIXTURE_H
#define TWIN_TESTS_FALLBACK_FIXTURE_H

#include "tests/unit/api/runtime/fixture.h"

enum {
    ITEMS = 4
};

/* `triple` is wrong on the simulated device "narrow-long", and `add` is right. */
extern const char policy_source[];
extern twin_scratch policy_scratch;

void policy_set_up(void);
void policy_tear_down(void);

/* For a simulated device, or with NULL for PoCL. There are no samples. */
twin_context_options policy_options(const char *fault);
twin_context *policy_context(const char *fault);

/* A kernel of policy_source over a new buffer of ITEMS longs, each 0x100000001. */
twin_kernel *policy_kernel(twin_context *context, const char *name, twin_buffer **buffer);
void policy_expect(twin_buffer *buffer, int64_t value);

/* Launches it over ITEMS, and gives a letter for each launch: the (d)evice's result as it is, a
 * (v)erified one, or the (t)win's. Each launch's verdict is waited for. */
const char *policy_launches(twin_kernel *kernel, int count);

/* A line "reason kernel: message" for each fallback so far. */
const char *policy_heard(void);

#define ASSERT_HEARD(words)                                                                        \
    cr_assert(strstr(policy_heard(), words), "no \"%s\" in:\n%s", words, policy_heard())

#define ASSERT_LAUNCHES(kernel, letters)                                                           \
    do {                                                                                           \
        const char *went_ = policy_launches(kernel, (int)strlen(letters));                         \
        cr_assert_str_eq(went_, letters, "%s, not %s\n%s", went_, letters, policy_heard());        \
    } while (0)

#endif
