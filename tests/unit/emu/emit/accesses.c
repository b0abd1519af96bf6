/* Lanes moves the bytes that each work-item would, and touches no others, however it merges them.
 */
#include "tests/unit/emu/emit/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ITEMS = 128,
    GUARD = 77, /* the work-items from here on fail the usual test against a size */
    WAYS = 6
};

/* Each way: who takes part, and the first element that is read and written, out of N for each. */
#define EACH_WAY(f)                                                                                \
    f(0, 1, N *(i % guard), N *(ITEMS - 1 - i));                                                   \
    f(1, i < guard, N * i, N * i);                                                                 \
    f(2, i % 3 != 1 && i < 36, (N + 1) * i + 1, (N + 1) * i);                                      \
    f(3, 1, N *(i * 37 % guard), N *(i * 5 % ITEMS));                                              \
    f(4, i % 5 != 0, N * (i < 3 ? 0 : i - 3 < guard ? i - 3 : guard - 1), N * (i ^ 9));            \
    f(5, i < 100, N * (i / (guard - 50)), N * ((i + guard) % ITEMS))

#define QUOTE(...) #__VA_ARGS__
#define TEXT(...) QUOTE(__VA_ARGS__)

static const char source[] =
    "#define MOVE(way, taken, from, to) if (taken) { T v[N];"
    "    for (int k = 0; k < N; k++) v[k] = in[from + k];"
    "    for (int k = 0; k < N; k++) out[way * N * ITEMS + to + k] = v[(k + 1) % N] ^ k; }\n"
    "kernel void move(global T *out, global const T *in, int guard)"
    "{ int i = get_global_id(0);" TEXT(EACH_WAY(MOVE)) "; }";

static void work_out(uint8_t *out, const uint8_t *in, int size, int N)
{
    const int guard = GUARD;
#define MOVE(way, taken, from, to)                                                                 \
    for (int k = 0; k < N && (taken); k++) {                                                       \
        uint8_t *element = out + (ptrdiff_t)size * ((way)*N * ITEMS + (to) + k);                   \
        memcpy(element, in + (ptrdiff_t)size * ((from) + (k + 1) % N), (size_t)size);              \
        *element ^= (uint8_t)k;                                                                    \
    }
    for (int i = 0; i < ITEMS; i++) {
        EACH_WAY(MOVE)
    }
}

/* The input ends where a page that cannot be read begins. */
static void expect_moves(const char *type, int size, int count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t in_bytes = (size_t)size * (size_t)count * GUARD;
    size_t out_bytes = (size_t)size * (size_t)count * ITEMS * WAYS;
    uint8_t *pages =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t *out = calloc(2, out_bytes);
    cr_assert(out && pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    uint8_t *in = pages + page - in_bytes;
    for (size_t i = 0; i < in_bytes; i++) {
        in[i] = (uint8_t)(i * 73 + i / 256 + 1);
    }
    memset(out, 0xa5, 2 * out_bytes);
    work_out(out + out_bytes, in, size, count);

    char options[64];
    twin_test_program *program;
    snprintf(options, sizeof options, "-DT=%s -DN=%d -DITEMS=%d", type, count, ITEMS);
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], source, options));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "move", twin_test_range(ITEMS, 0),
                                 twin_test_buffer(out, out_bytes), twin_test_in_place(in, in_bytes),
                                 TWIN_TEST_VALUE(int, GUARD)));
    for (size_t i = 0; i < out_bytes; i++) {
        cr_assert_eq(out[i], out[out_bytes + i], "%s: byte %zu of way %zu", options,
                     i % (out_bytes / WAYS), i / (out_bytes / WAYS));
    }
    twin_test_destroy(program);
    munmap(pages, 2 * page);
    free(out);
}

Test(accesses, bytes_move_together)
{
    expect_moves("uchar", 1, 1);
    expect_moves("uchar", 1, 2);
    expect_moves("uchar", 1, 3);
    expect_moves("ushort", 2, 3);
}

Test(accesses, words_move_as_records)
{
    expect_moves("ushort", 2, 4);
    expect_moves("uint", 4, 3);
    expect_moves("uint", 4, 4);
    expect_moves("ulong", 8, 3);
}

/* With one buffer for both arguments, each statement depends on the one before. */
Test(accesses, nothing_moves_past_an_access_that_may_be_to_the_same_place)
{
    static const char chain[] =
        "kernel void k(global int *a, int zero) {"
        "    global int *p = a + 4 * get_global_id(0), *q = p + zero;"
        "    int x = p[0]; q[1] = x + 1; int y = p[1];"
        "    p[2] = y * 2; int z = q[2]; p[3] = z + 5; p[0] = 7; p[0] = z; p[1] = y;"
        "    for (int k = 0; k < p[1]; k++) q[1] -= 1; }";
    int a[32][4] = {{0}};
    for (int i = 0; i < 32; i++) {
        a[i][0] = i;
    }
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], chain, ""));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(32, 0), TWIN_TEST_ARRAY(a),
                                 TWIN_TEST_VALUE(int, 0)));
    for (int i = 0; i < 32; i++) {
        int wanted[] = {2 * i + 2, (i + 1) / 2, 2 * i + 2, 2 * i + 7};
        cr_expect_arr_eq(a[i], wanted, sizeof wanted, "work-item %d", i);
    }
    twin_test_destroy(program);
}

Test(accesses, a_load_that_no_turn_of_its_loop_reaches_is_not_made)
{
    static const char loops[] = "kernel void k(global int *out, global const int *none, int n) {"
                                "    int i = get_global_id(0), sum = i;"
                                "    for (int k = 0; k < n; k++) sum += none[i];"
                                "    for (int k = n; k < 9 + i; k++) if (k < n) sum += none[0];"
                                "    out[i] = sum; }";
    int out[32];
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], loops, ""));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(32, 0), TWIN_TEST_ARRAY(out),
                                 twin_test_input(NULL, 0), TWIN_TEST_VALUE(int, 0)));
    cr_expect(out[0] == 0 && out[31] == 31);
    twin_test_destroy(program);
}

/* Lengths from 0 up leave every remainder of four turns, in lanes that stop at different times. */
Test(accesses, a_walk_along_a_row_stops_at_its_own_end)
{
    static const char walk[] =
        "kernel void k(global int *out, global const int *in, int n) {"
        "    int i = get_global_id(0), sum = 0;"
        "    for (int k = 0; k < n; k++) sum = 3 * sum + in[i * n + k];"
        "    for (int k = i * n; k < i * n + i % n; k++) out[k] = in[k] + sum; }";
    enum {
        N = 11
    };
    int in[40][N];
    int out[40][N];
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], walk, ""));
    for (int i = 0; i < 40 * N; i++) {
        in[i / N][i % N] = i * i % 17;
    }
    memset(out, 0, sizeof out);
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(40, 0), TWIN_TEST_ARRAY(out),
                                 TWIN_TEST_INPUT(in), TWIN_TEST_VALUE(int, N)));
    for (int i = 0; i < 40; i++) {
        int sum = 0;
        for (int k = 0; k < N; k++) {
            sum = 3 * sum + in[i][k];
        }
        for (int k = 0; k < N; k++) {
            cr_assert_eq(out[i][k], k < i % N ? in[i][k] + sum : 0, "out[%d][%d]", i, k);
        }
    }
    twin_test_destroy(program);
}

Test(accesses, one_buffer_given_twice_is_not_taken_for_two)
{
    static const char carry[] =
        "kernel void k(global int *to, global int *from) {"
        "    int i = 4 * get_global_id(0);"
        "    for (int k = 0; k < 3; k++) to[i + k + 1] = from[i + k] + 1; }";
    int to[64] = {0};
    int from[64] = {0};
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], carry, ""));
    for (int same = 0; same < 2; same++) {
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(16, 0),
                                     twin_test_in_place(to, sizeof to),
                                     twin_test_in_place(same ? to : from, sizeof to)));
        for (int i = 0; i < 64; i++) {
            cr_assert_eq(to[i], same ? i % 4 : i % 4 != 0, "to[%d]", i);
        }
    }
    twin_test_destroy(program);
}

/* The second id is the one that neighbours in memory, so lanes lie along that. */
Test(accesses, a_turned_launch_keeps_every_id_and_size)
{
    static const char ids[] =
        "#define BOTH(f) f(0) * 100 + f(1)\n"
        "kernel void k(global int *out, int n) {"
        "    int at = (get_global_id(0) - 5) * n + get_global_id(1) - 2, all = 6 * n;"
        "    out[at] = BOTH(get_global_id); out[at + all] = BOTH(get_global_size);"
        "    out[at + 2 * all] = BOTH(get_global_offset);"
        "\n#ifdef GROUPED\n"
        "    out[at + 3 * all] = BOTH(get_local_id); out[at + 4 * all] = BOTH(get_local_size);"
        "    out[at + 5 * all] = BOTH(get_group_id); out[at + 6 * all] = BOTH(get_num_groups);"
        "    out[at + 7 * all] = get_local_linear_id();"
        "\n#endif\n}";
    twin_range range = {.dims = 2, .global = {6, 36, 1}, .offset = {5, 2}, .local = {3, 12, 1}};
    for (int grouped = 0; grouped < 2; grouped++) {
        int out[8][6][36];
        twin_test_program *program;
        TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], ids,
                                       grouped ? "-cl-std=CL3.0 -DGROUPED" : ""));
        memset(out, 0, sizeof out);
        TWIN_ASSERT_OK(
            TWIN_TEST_RUN(program, "k", range, TWIN_TEST_ARRAY(out), TWIN_TEST_VALUE(int, 36)));
        for (int i = 0; i < 6 * 36; i++) {
            int x = i / 36;
            int y = i % 36;
            int wanted[] = {(x + 5) * 100 + y + 2,
                            636,
                            502,
                            x % 3 * 100 + y % 12,
                            312,
                            x / 3 * 100 + y / 12,
                            203,
                            y % 12 * 3 + x % 3};
            for (int k = 0; k < (grouped ? 8 : 3); k++) {
                cr_assert_eq(out[k][x][y], wanted[k], "query %d at %d, %d", k, x, y);
            }
        }
        twin_test_destroy(program);
    }
}
