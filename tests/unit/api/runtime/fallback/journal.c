/* Buffers that only the device holds: they stay there, and survive its loss. */
#include "api/runtime/runtime.h"
#include "tests/unit/api/runtime/fallback/fixture.h"
#include "tests/unit/api/runtime/fallback/layer/failing.h"

TestSuite(journal, .init = policy_set_up, .fini = policy_tear_down);

enum {
    SIDE = 16,
    WORDS = SIDE * SIDE,
    BUFFERS = 4,
    STEPS = 80
};

static const char source[] =
    "kernel void stir(global uint *to, global const uint *from, uint salt)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    to[i] = to[i] * 5 + from[i] + salt;\n"
    "}\n";

/* Buffers, and what plain C says that they hold. */
typedef struct model {
    twin_context *context;
    twin_kernel *stir;
    twin_buffer *buffers[BUFFERS];
    uint32_t words[BUFFERS][WORDS];
    unsigned short random[3];
} model;

static uint32_t below(model *self, uint32_t limit)
{
    return (uint32_t)nrand48(self->random) % limit;
}

static void model_launch(model *self, size_t to, size_t from, twin_mode mode)
{
    uint32_t salt = below(self, 1000);
    TWIN_ASSERT_OK(FIXTURE_SET(self->stir, twin_arg_buffer(self->buffers[to]),
                               twin_arg_buffer(self->buffers[from]), twin_arg_uint(salt)));
    TWIN_ASSERT_OK(fixture_launch(self->stir, mode, WORDS));
    for (size_t i = 0; i < WORDS; i++) {
        self->words[to][i] = self->words[to][i] * 5 + self->words[from][i] + salt;
    }
}

/* A box of a square of words: a third of the time, all of it. */
typedef struct patch {
    twin_region region;
    uint64_t extent[3];
    size_t first, columns, rows;
} patch;

static patch patch_choose(model *self)
{
    bool is_all = below(self, 3) == 0;
    size_t x = is_all ? 0 : below(self, SIDE), y = is_all ? 0 : below(self, SIDE);
    size_t columns = is_all ? SIDE : 1 + below(self, (uint32_t)(SIDE - x));
    size_t rows = is_all ? SIDE : 1 + below(self, (uint32_t)(SIDE - y));
    return (patch){{{4 * x, y}, sizeof(uint32_t[SIDE]), 0},
                   {4 * columns, rows, 1},
                   y * SIDE + x,
                   columns,
                   rows};
}

static void patch_apply(const patch *place, uint32_t *to, const uint32_t *from)
{
    for (size_t row = 0; row < place->rows; row++) {
        size_t at = place->first + row * SIDE;
        memcpy(to + at, from + at, place->columns * sizeof *to);
    }
}

static void model_step(model *self)
{
    size_t to = below(self, BUFFERS), from = (to + 1 + below(self, BUFFERS - 1)) % BUFFERS;
    patch place = patch_choose(self);
    uint32_t words[WORDS];
    memcpy(words, self->words[to], sizeof words);
    uint32_t choice = below(self, 16);
    if (choice < 8) {
        model_launch(self, to, choice ? from : to,
                     choice == 1 ? TWIN_MODE_HOST : TWIN_MODE_DEFAULT);
    } else if (choice < 10) {
        for (size_t i = 0; i < WORDS; i++) {
            words[i] = below(self, 1000);
        }
        TWIN_ASSERT_OK(twin_buffer_write_region(self->buffers[to], &place.region, words,
                                                &place.region, place.extent));
        patch_apply(&place, self->words[to], words);
    } else if (choice < 13) {
        TWIN_ASSERT_OK(twin_buffer_copy_region(self->buffers[to], &place.region,
                                               self->buffers[from], &place.region, place.extent));
        patch_apply(&place, self->words[to], self->words[from]);
    } else if (choice < 15) {
        patch_apply(&place, words, (uint32_t[WORDS]){0});
        TWIN_ASSERT_OK(twin_buffer_read_region(self->buffers[to], &place.region, words,
                                               &place.region, place.extent));
        cr_assert_arr_eq(words, self->words[to], sizeof words, "%s", policy_heard());
    } else {
        twin_buffer_destroy(self->buffers[to]);
        TWIN_ASSERT_OK(twin_buffer_create(&self->buffers[to], self->context, sizeof words, words));
    }
}

static void model_open(model *self, twin_context_options options, unsigned short seed)
{
    *self = (model){.random = {0, seed, seed}};
    options.flags |= TWIN_NO_TRUST_RECORDS;
    self->context = fixture_context_with(&options);
    self->stir = fixture_kernel(self->context, source, "stir");
    for (size_t i = 0; i < BUFFERS; i++) {
        TWIN_ASSERT_OK(
            twin_buffer_create(&self->buffers[i], self->context, sizeof *self->words, NULL));
    }
}

static void model_close(model *self)
{
    for (size_t i = 0; i < BUFFERS; i++) {
        uint32_t words[WORDS];
        TWIN_ASSERT_OK(twin_buffer_read(self->buffers[i], 0, sizeof words, words));
        cr_assert_arr_eq(words, self->words[i], sizeof words, "%s", policy_heard());
        twin_buffer_destroy(self->buffers[i]);
    }
    fixture_release();
}

/* The context is opened once, since that is what takes the time; a simulated failure every few
 * dozen calls then strikes launches, reads, writes, copies and checkpoints alike. */
Test(journal, any_chain_survives_a_simulated_failure_anywhere)
{
    failing_control *control = failing_attach();
    for (unsigned short seed = 1; seed <= 3; seed++) {
        twin_context_options options = policy_options(NULL);
        options.policy = seed == 1 ? TWIN_POLICY_VERIFY : TWIN_POLICY_FALLBACK;
        options.journal_bytes = seed == 3 ? 70000 : 0;
        model self;
        model_open(&self, options, seed);
        for (int round = 0; round < 25; round++) {
            static const char *const calls[] = {"clEnqueueReadBuffer",     "clEnqueueWriteBuffer",
                                                "clEnqueueCopyBufferRect", "clFinish",
                                                "clEnqueueNDRangeKernel",  "clCreateBuffer"};
            *control = (failing_control){.only = calls[round % 6],
                                         .fail_at = 1 + below(&self, 8),
                                         .objects = control->objects};
            self.context->device.losses = 0;
            for (int step = 0; step < STEPS; step++) {
                model_step(&self);
            }
        }
        control->fail_at = 0;
        model_close(&self);
        cr_assert_eq(control->objects, 0);
    }
    ASSERT_HEARD("device-lost -: the device was closed: clEnqueueReadBuffer failed");
    ASSERT_HEARD("clEnqueueCopyBufferRect failed");
    ASSERT_HEARD("earlier launches again");
}

Test(journal, any_chain_works_in_a_worker)
{
    twin_context_options options = policy_options(NULL);
    options.flags = TWIN_ISOLATE;
    model self;
    model_open(&self, options, 4);
    for (int step = 0; step < 5 * STEPS; step++) {
        model_step(&self);
    }
    model_close(&self);
    cr_assert_str_empty(policy_heard());
}

Test(journal, a_device_that_is_lost_again_and_again_is_given_up)
{
    twin_context_options options = policy_options("device-lost:2");
    options.policy = TWIN_POLICY_FALLBACK;
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(fixture_context_with(&options), "add", &x);
    ASSERT_LAUNCHES(kernel, "ddtddtddtddttt");
    policy_expect(x, 0x100000001 + 28);
    ASSERT_HEARD("the twin ran 2 earlier launches again");
    ASSERT_HEARD("device-lost add: the device has been lost too often");
}

static uint64_t moved_by_launch(model *self, size_t to, size_t from, twin_mode mode)
{
    model_launch(self, to, from, mode);
    return twin_kernel_last_run(self->stir)->bytes_moved / sizeof *self->words;
}

Test(journal, only_the_buffers_that_are_needed_move)
{
    twin_context_options options = policy_options("device-lost:1000");
    options.policy = TWIN_POLICY_FALLBACK;
    model self;
    model_open(&self, options, 1);
    cr_assert_eq(moved_by_launch(&self, 0, 1, TWIN_MODE_DEFAULT), 2);
    cr_assert_eq(moved_by_launch(&self, 2, 1, TWIN_MODE_DEFAULT), 1);
    cr_assert_eq(moved_by_launch(&self, 3, 1, TWIN_MODE_HOST), 0);
    cr_assert_eq(moved_by_launch(&self, 3, 0, TWIN_MODE_HOST), 1);
    cr_assert_eq(moved_by_launch(&self, 2, 0, TWIN_MODE_DEFAULT), 0);
    model_close(&self);
}

Test(journal, keeps_to_its_size_and_to_its_time)
{
    twin_context_options options = policy_options("device-lost:100000");
    options.policy = TWIN_POLICY_FALLBACK;
    options.journal_bytes = 100000;
    model self;
    model_open(&self, options, 1);
    uint64_t most = 0;
    for (int i = 0; i < 1000; i++) {
        TWIN_ASSERT_OK(twin_buffer_write(self.buffers[1], 0, sizeof *self.words, self.words[1]));
        model_launch(&self, 0, 1, TWIN_MODE_DEFAULT);
        const twin_journal *journal = &self.context->journal;
        cr_assert_leq(journal->arena.total + journal->abandoned_bytes, options.journal_bytes);
        most = journal->launches > most ? journal->launches : most;
    }
    cr_assert(most > 3 && most < 100);
    model_close(&self);

    options.replay_seconds = 1e-12;
    model_open(&self, options, 1);
    cr_assert_eq(moved_by_launch(&self, 0, 1, TWIN_MODE_DEFAULT), 3);
    cr_assert_eq(self.context->stranded, 0);
    model_close(&self);
}

/* The twin would deal the tickets out in another order. */
Test(journal, what_depends_on_the_order_of_atomics_comes_back_together)
{
    static const char tickets[] = "kernel void k(global int *next, global int *list)\n"
                                  "{ list[atomic_inc(next)] = get_global_id(0); }";
    twin_context_options options = policy_options("device-lost:1000");
    options.policy = TWIN_POLICY_FALLBACK;
    twin_context *context = fixture_context_with(&options);
    twin_kernel *kernel = fixture_kernel(context, tickets, "k");
    twin_buffer *next = fixture_buffer(context, NULL, 4), *list = fixture_buffer(context, NULL, 16);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(next), twin_arg_buffer(list)));
    ASSERT_LAUNCHES(kernel, "d");
    cr_assert_not(list->current[TWIN_SIDE_HOST]);
    FIXTURE_EXPECT(next, int32_t, ITEMS);
    cr_assert(list->current[TWIN_SIDE_HOST]);
}

Test(journal, knows_which_pointers_a_kernel_can_write_through)
{
    static const char text[] =
        "global int *second(global int *a, global int *b) { return b + *a; }\n"
        "typedef struct { global int *p; } box;\n"
        "void put(box *b) { *b->p = 1; }\n"
        "kernel void k(global int *read, global const int *cast, global int *returned,\n"
        "              global int *later, global int *boxed, global int *counted,\n"
        "              global float *loaded, global float *stored, global int *number) {\n"
        "    *(global int *)cast = read[1];\n"
        "    *second(read, returned) = 1;\n"
        "    global int *p = 0;\n"
        "    for (int i = 0; i < 2; i++) { if (p) *p = 1; p = i ? p : later; }\n"
        "    box b = {boxed}; put(&b);\n"
        "    atomic_inc(counted);\n"
        "    vstore4(vload4(0, loaded), 0, stored);\n"
        "    *(global int *)((size_t)number + 4) = 1;\n"
        "}\n";
    twin_kernel *kernel = fixture_kernel(fixture_context(TWIN_MODE_HOST), text, "k");
    const twin_kernel_facts *facts = kernel->views[TWIN_SIDE_HOST].facts;
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        cr_assert_eq(twin_facts_only_read(facts, i), i == 0 || i == 6, "parameter %zu", i);
    }
    cr_assert_not(facts->uses_old_values);
}

Test(journal, a_stream_takes_three_times_its_buffers_and_a_constant)
{
    enum {
        FRAME_BYTES = 8 << 20,
        CONSTANT_BYTES = (32 << 20) + FRAME_BYTES
    };
    for (twin_policy policy = TWIN_POLICY_FALLBACK; policy <= TWIN_POLICY_VERIFY; policy++) {
        twin_context_options options = policy_options("device-lost:1000");
        options.policy = policy;
        twin_context *context = fixture_context_with(&options);
        twin_kernel *stir = fixture_kernel(context, source, "stir");
        twin_buffer *state = fixture_buffer(context, NULL, FRAME_BYTES);
        twin_buffer *frame = fixture_buffer(context, NULL, FRAME_BYTES);
        TWIN_ASSERT_OK(
            FIXTURE_SET(stir, twin_arg_buffer(state), twin_arg_buffer(frame), twin_arg_uint(0)));
        uint32_t expected = 0;
        for (uint32_t i = 0; i < 20; i++) {
            TWIN_ASSERT_OK(twin_buffer_fill(frame, 0, FRAME_BYTES, &i, sizeof i));
            TWIN_ASSERT_OK(fixture_launch(stir, TWIN_MODE_DEFAULT, 1));
            cr_assert_leq(context->storages.bytes, 3 * 2 * FRAME_BYTES + CONSTANT_BYTES);
            expected = expected * 5 + i;
        }
        FIXTURE_EXPECT(state, uint32_t, expected, 0);
    }
}
