/* What the machine can do, measured with plain OpenMP loops. */
#include "tests/tools/bench/machine.h"

#include "core/file.h"
#include "core/os/machine.h"
#include "core/os/memory.h"
#include "core/os/parallel.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PASSES = 7,
    LONGEST_REST = 100, /* naps */
    CHAINS = 12,        /* independent ones: more than a core has in flight, fewer than registers */
    PIECES = 1024,
    STREAM_LANES = 8
};

static const double seconds_of_streaming = 0.04;
static const struct timespec nap = {.tv_nsec = 2L * 1000 * 1000};

void bench_rest(void)
{
    const clock_t idle = CLOCKS_PER_SEC / 5000;
    clock_t used = idle + 1;
    for (int i = 0; i < LONGEST_REST && used > idle; i++) {
        clock_t before = clock();
        nanosleep(&nap, NULL);
        used = clock() - before;
    }
}

#ifdef __x86_64__
#define FOR_ISA(name) __attribute__((target(name)))
#else
#define FOR_ISA(name)
#endif

typedef float stream_vector __attribute__((vector_size(STREAM_LANES * sizeof(float)), aligned(4)));

static void idle(void *context, uint32_t thread, uint32_t threads)
{
    (void)context, (void)thread, (void)threads;
}

/* Over the CPUs, as the twin does, so that the loops are no easier to match. */
static void spread_threads(void)
{
    twin_parallel_run(0, idle, NULL);
}

static double stream(stream_vector *a, size_t count)
{
    const stream_vector *b = a + count, *c = b + count;
    spread_threads();
    double start = twin_clock_now();
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        a[i] = 2.5F * b[i] + c[i];
    }
    return twin_clock_now() - start;
}

double bench_bandwidth(uint64_t bytes)
{
    size_t count = bytes / (3 * sizeof(stream_vector)) + 1;
    size_t size = 3 * count * sizeof(stream_vector);
    stream_vector *arrays = aligned_alloc(sizeof(stream_vector), size);
    if (!arrays) {
        return 0;
    }
    twin_memory_advise_large(arrays, size);
    memset(arrays, 1, size);
    double best = INFINITY;
    double deadline = twin_clock_deadline(seconds_of_streaming);
    for (int pass = 0; pass < PASSES || twin_clock_now() < deadline; pass++) {
        best = fmin(best, stream(arrays, count));
    }
    free(arrays);
    bench_rest();
    return (double)size / best;
}

/* A function that does two operations on every lane of every chain, `rounds` times. The empty
 * assembly keeps the compiler from folding them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define DEFINE_CHAINS(name, isa, type, lanes, step)                                                \
    FOR_ISA(isa) static void name(uint64_t rounds)                                                 \
    {                                                                                              \
        type __attribute__((vector_size((lanes) * sizeof(type)))) x[CHAINS] = {0}, k = {1};        \
        __asm__ volatile("" : VECTOR_REGISTER(k));                                                 \
        for (uint64_t round = 0; round < rounds; round++) {                                        \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++)                              \
            {                                                                                      \
                __typeof__(k) v = x[i];                                                            \
                step;                                                                              \
                __asm__ volatile("" : VECTOR_REGISTER(v));                                         \
                x[i] = v;                                                                          \
            }                                                                                      \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __x86_64__
#define VECTOR_REGISTER "+x"
#define MULTIPLY_ADD __asm__("vfmadd231ps %1, %1, %0" : "+x"(v) : "x"(k))
DEFINE_CHAINS(floats_4, "sse2", float, 4, v = v * k + k)
DEFINE_CHAINS(floats_8, "avx2,fma", float, 8, MULTIPLY_ADD)
DEFINE_CHAINS(floats_16, "avx512f", float, 16, MULTIPLY_ADD)
DEFINE_CHAINS(integers_8, "avx2", uint32_t, 8, v = (v + k) ^ k)
DEFINE_CHAINS(integers_16, "avx512f", uint32_t, 16, v = (v + k) ^ k)
#else
#define VECTOR_REGISTER "+w"
DEFINE_CHAINS(floats_4, "", float, 4, __asm__("fmla %0.4s, %1.4s, %1.4s" : "+w"(v) : "w"(k)))
#endif
DEFINE_CHAINS(integers_4, "sse2", uint32_t, 4, v = (v + k) ^ k)

typedef struct chains {
    int lanes;
    void (*run[BENCH_ARITHMETIC_COUNT])(uint64_t rounds);
} chains;

static chains widest_chains(bool avx2)
{
#ifdef __x86_64__
    if (!avx2 && __builtin_cpu_supports("avx512f")) {
        return (chains){16, {floats_16, integers_16}};
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return (chains){8, {floats_8, integers_8}};
    }
#endif
    (void)avx2;
    return (chains){4, {floats_4, integers_4}};
}

double bench_compute(bench_arithmetic kind, double operations, int threads, bool avx2)
{
    chains widest = widest_chains(avx2);
    uint64_t rounds = (uint64_t)(operations / (2.0 * CHAINS * widest.lanes * PIECES));
    if (threads != 1) {
        spread_threads();
    }
    double start = twin_clock_now();
#pragma omp parallel for num_threads(threads ? threads : omp_get_max_threads())
    for (int piece = 0; piece < PIECES; piece++) {
        widest.run[kind](rounds);
    }
    return twin_clock_now() - start;
}

double bench_peak(bench_arithmetic kind, bool avx2)
{
    double operations = 4e8 * omp_get_max_threads(), best = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        best = fmin(best, bench_compute(kind, operations, 0, avx2));
    }
    bench_rest();
    return operations / best;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_print_machine(void)
{
    char model[128] = "unknown";
    twin_text info = {0};
    if (twin_file_read(&info, "/proc/cpuinfo", UINT32_MAX) == TWIN_OK) {
        const char *line = strstr(twin_text_string(&info), "model name");
        if (line) {
            sscanf(line, "model name : %127[^\n]", model);
        }
    }
    twin_text_release(&info);
    printf("- Machine: %s, %d threads, vectors of %d floats, %.0f GiB\n", model,
           omp_get_max_threads(), widest_chains(false).lanes,
           (double)twin_machine_memory() / (1 << 30));
}
