/* Messages over a channel, with both of its ends in this process. */
#include "core/os/channel.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

static twin_channel ours, theirs;

static void set_up(void)
{
    TWIN_ASSERT_OK(twin_channel_create(&ours, &theirs));
}

TestSuite(channel, .init = set_up);

static void put(twin_text *outbox, uint32_t kind, const char *words)
{
    twin_text body = {0};
    twin_text_add(&body, words);
    twin_message_put(outbox, kind, &body);
}

static void expect_message(uint32_t kind, const char *words)
{
    twin_message message;
    TWIN_ASSERT_OK(twin_channel_receive(&theirs, &message, INFINITY));
    cr_assert_eq(message.kind, kind);
    cr_assert_eq(message.size, strlen(words));
    cr_assert_arr_eq(message.body, words, message.size);
    cr_assert_null(message.shared.bytes);
    twin_message_release(&message);
}

Test(channel, messages_arrive_in_order_and_before_the_end)
{
    twin_text outbox = {0};
    twin_message message;
    cr_assert_not(twin_channel_await(&theirs, true, INFINITY));
    put(&outbox, 3, "first");
    put(&outbox, 4, "");
    TWIN_ASSERT_OK(twin_channel_flush(&ours, &outbox, INFINITY));
    cr_assert_eq(outbox.length, 0);
    twin_channel_close(&ours);
    cr_assert(twin_channel_await(&theirs, false, 0));
    expect_message(3, "first");
    expect_message(4, "");
    TWIN_ASSERT_FAILS(twin_channel_receive(&theirs, &message, INFINITY), TWIN_ERR_CRASH, "gone");
    TWIN_ASSERT_FAILS(twin_channel_send(&theirs, 1, &outbox, NULL, 0), TWIN_ERR_CRASH, "gone");
}

Test(channel, what_is_not_sent_by_the_deadline_stays_in_the_outbox)
{
    twin_text outbox = {0};
    const uint32_t count = 50000;
    for (uint32_t i = 0; i < count; i++) {
        put(&outbox, i, "some words");
    }
    cr_assert_eq(twin_channel_flush(&ours, &outbox, 0), TWIN_ERR_TIMEOUT);
    for (uint32_t i = 0; i < count; i++) {
        if (i % 100 == 0) {
            twin_channel_flush(&ours, &outbox, 0);
        }
        twin_message message;
        if (twin_channel_receive(&theirs, &message, 0) != TWIN_OK || message.kind != i) {
            cr_assert_fail("message %u", i);
        }
        twin_message_release(&message);
    }
    cr_assert_eq(outbox.length, 0);
    twin_text_release(&outbox);
}

Test(channel, bytes_that_are_no_message_are_refused)
{
    twin_message message;
    const char noise[64] = "a driver wrote to the wrong descriptor";
    cr_assert_eq(write(ours.handle, noise, sizeof noise), sizeof noise);
    TWIN_ASSERT_FAILS(twin_channel_receive(&theirs, &message, 0), TWIN_ERR_IO, "damaged");
}

static void expect_shared_memory_to_grow_on_both_sides(void)
{
    const uint64_t size = 1 << 20;
    twin_shared shared;
    twin_message message;
    TWIN_ASSERT_OK(twin_shared_reserve(&shared, 64 * size));
    TWIN_ASSERT_OK(twin_channel_send(&ours, 1, &(twin_text){0}, &shared, INFINITY));
    TWIN_ASSERT_OK(twin_channel_receive(&theirs, &message, INFINITY));
    char *early = shared.bytes;
    TWIN_ASSERT_OK(twin_shared_extend(&shared, size));
    TWIN_ASSERT_OK(twin_shared_extend(&message.shared, 2 * size));
    early[0] = 'a';
    ((char *)shared.bytes)[size - 1] = 'z';
    const char *seen = message.shared.bytes;
    cr_assert(seen[0] == 'a' && seen[size - 1] == 'z' && seen[2 * size - 1] == 0);
    twin_message_release(&message);
}

Test(channel, shared_memory_goes_with_a_message)
{
    expect_shared_memory_to_grow_on_both_sides();
}

Test(channel, shared_memory_may_be_larger_than_any_file)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, limit.rlim_max}), 0);
    expect_shared_memory_to_grow_on_both_sides();
    setrlimit(RLIMIT_FSIZE, &limit);
}
