/* What the machine can do, measured with plain OpenMP loops. */
#ifndef TWIN_TESTS_BENCH_MACHINE_H
#define TWIN_TESTS_BENCH_MACHINE_H

#include "core/status.h"

#include <stdbool.h>

typedef enum bench_arithmetic {
    BENCH_FLOAT, /* a multiply-add is two operations */
    BENCH_INTEGER,
    BENCH_ARITHMETIC_COUNT
} bench_arithmetic;

/* Waits until this process's threads have stopped spinning, so that they slow nobody else. */
void bench_rest(void);

/* Bytes a second, read and written, of `a[i] = s * b[i] + c[i]` over that many bytes in all. The
 * best of several passes. 0 if there is no memory. */
double bench_bandwidth(uint64_t bytes);

/* Seconds that `threads` take for that many 32-bit operations in registers; 0 threads for all. */
double bench_compute(bench_arithmetic kind, double operations, int threads, bool avx2);

/* Operations a second, at best. */
double bench_peak(bench_arithmetic kind, bool avx2);

/* Sorts `values`. */
double bench_median(double *values, size_t count);

void bench_print_machine(void);

#endif
