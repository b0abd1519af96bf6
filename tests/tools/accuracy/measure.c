/* Measuring the twin's maths built-ins against MPFR. */
#include "tests/tools/accuracy/measure.h"

#include "tests/tools/support/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRUTH_BITS = 96,
    BATCH = 2048
};

typedef struct measurement {
    twin_precision precision;
    twin_test_program *plain, *lanes;
    twin_math_input inputs[BATCH];
    size_t count;
    double *of_plain, *of_lanes; /* a row of BATCH for each function */
} measurement;

static void write_kernel(twin_text *source, twin_precision precision)
{
    const char *type = twin_formats[precision].name;
    twin_text_format(source,
                     "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                     "typedef %s T;\n"
                     "typedef %s3 T3;\n"
                     "typedef struct { double x, y, z; long n; } input;\n"
                     "kernel void evaluate(global const input *in, global double *out) {\n"
                     "    size_t i = get_global_id(0);\n"
                     "    T x = in[i].x, y = in[i].y, z = in[i].z, t;\n"
                     "    int n = in[i].n, k;\n",
                     type, type);
    for (size_t f = 0; f < twin_math_function_count; f++) {
        if (twin_math_offered(&twin_math_functions[f], precision)) {
            twin_text_format(source, "    out[%zu + i] = %s;\n", f * BATCH,
                             twin_math_functions[f].expression);
        }
    }
    twin_text_add(source, "}\n");
}

static twin_status build(measurement *m)
{
    twin_text source = {0};
    write_kernel(&source, m->precision);
    twin_status status = twin_text_status(&source);
    if (status == TWIN_OK) {
        status = twin_test_build(&m->plain, twin_test_targets[0], source.data, "");
    }
    if (status == TWIN_OK) {
        status = twin_test_build(&m->lanes, twin_test_targets[1], source.data, "");
    }
    twin_text_release(&source);
    return status;
}

/* The first inputs pair the special values, with x changing slowest. */
static twin_math_input make_input(const twin_format *format, size_t index, uint64_t *state)
{
    static const int32_t powers[] = {
        0, 1, -1, 2, -2, 3, -3, 149, -1075, 2098, (1 << 24) + 1, INT32_MAX, INT32_MIN};
    size_t specials = twin_format_special_count();
    uint64_t bits = twin_format_random_bits(state);
    twin_math_input input;
    if (index < specials * specials) {
        input.x = twin_format_special(format, index / specials);
        input.y = twin_format_special(format, index % specials);
        input.z = twin_format_special(format, bits % specials);
        input.n = powers[index % (sizeof powers / sizeof *powers)];
    } else {
        input.x = twin_format_random(format, state);
        input.y = twin_format_random(format, state);
        input.z = twin_format_random(format, state);
        input.n = (int32_t)(bits >> 32) / (1 << (20 + bits % 10));
    }
    return input;
}

static double error_of(const twin_math_function *function, const twin_format *format,
                       const twin_math_input *input, double result)
{
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(y, 53);
    MPFR_DECL_INIT(z, 53);
    MPFR_DECL_INIT(truth, TRUTH_BITS);
    mpfr_set_d(x, input->x, MPFR_RNDN);
    mpfr_set_d(y, input->y, MPFR_RNDN);
    mpfr_set_d(z, input->z, MPFR_RNDN);
    if (function->of_one) {
        function->of_one(truth, x, MPFR_RNDN);
    } else if (function->of_two) {
        function->of_two(truth, x, y, MPFR_RNDN);
    } else if (function->of_three) {
        function->of_three(truth, x, y, z, MPFR_RNDN);
    } else {
        function->with_int(truth, x, input->n, MPFR_RNDN);
    }
    if (function->absolute_below_one && input->x < 0 && fabs(result) < 1) {
        mpfr_sub_d(truth, truth, result, MPFR_RNDN);
        return ldexp(fabs(mpfr_get_d(truth, MPFR_RNDN)), format->digits - 1);
    }
    return twin_format_error(format, result, truth);
}

static twin_status judge(const measurement *m, size_t f, twin_math_worst *worst)
{
    const twin_math_function *function = &twin_math_functions[f];
    const twin_format *format = &twin_formats[m->precision];
    for (size_t i = 0; i < m->count; i++) {
        const twin_math_input *in = &m->inputs[i];
        double result = m->of_plain[f * BATCH + i];
        if (!twin_format_same(result, m->of_lanes[f * BATCH + i])) {
            return twin_fail(TWIN_ERR_INTERNAL, "%s %s of %a, %a, %a, %d: plain gives %a, lanes %a",
                             format->name, function->name, in->x, in->y, in->z, (int)in->n, result,
                             m->of_lanes[f * BATCH + i]);
        }
        bool repeated = function->of_one && i > 0 && twin_format_same(in->x, in[-1].x);
        if (repeated || (function->open && function->open(in->x, in->y))) {
            continue;
        }
        double ulps = error_of(function, format, in, result);
        if (ulps > worst->ulps) {
            *worst = (twin_math_worst){ulps, *in, result};
        }
    }
    return TWIN_OK;
}

static twin_status run(const measurement *m, twin_test_program *program, double *results)
{
    size_t bytes = twin_math_function_count * BATCH * sizeof *results;
    return TWIN_TEST_RUN(program, "evaluate", twin_test_range(BATCH, 64),
                         TWIN_TEST_INPUT(m->inputs), twin_test_buffer(results, bytes));
}

static twin_status measure_batch(const measurement *m, twin_math_worst *worst)
{
    twin_status status = run(m, m->plain, m->of_plain);
    if (status == TWIN_OK) {
        status = run(m, m->lanes, m->of_lanes);
    }
    for (size_t f = 0; f < twin_math_function_count && status == TWIN_OK; f++) {
        if (twin_math_offered(&twin_math_functions[f], m->precision)) {
            status = judge(m, f, &worst[f]);
        }
    }
    return status;
}

twin_status twin_math_measure(twin_math_worst *worst, twin_precision precision, size_t random_count,
                              uint64_t seed)
{
    size_t total = twin_format_special_count() * twin_format_special_count() + random_count;
    measurement m = {
        .precision = precision,
        .of_plain = calloc(twin_math_function_count * BATCH, sizeof(double)),
        .of_lanes = calloc(twin_math_function_count * BATCH, sizeof(double)),
    };
    memset(worst, 0, twin_math_function_count * sizeof *worst);
    twin_status status = m.of_plain && m.of_lanes ? build(&m) : twin_fail_memory();
    for (size_t done = 0; done < total && status == TWIN_OK; done += m.count) {
        m.count = total - done < BATCH ? total - done : BATCH;
        for (size_t i = 0; i < m.count; i++) {
            m.inputs[i] = make_input(&twin_formats[precision], done + i, &seed);
        }
        status = measure_batch(&m, worst);
    }
    twin_test_destroy(m.plain);
    twin_test_destroy(m.lanes);
    free(m.of_plain);
    free(m.of_lanes);
    mpfr_free_cache();
    return status;
}
