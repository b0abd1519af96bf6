/* Generates, runs and compares random kernels for a test. */
#include "tests/tools/support/random_kernel.h"

#include "core/datum.h"
#include "core/shape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static twin_status generate(twin_generated *out, uint64_t number)
{
    const struct {
        const char *name;
        bool is_on;
    } forced[] = {
        {"access-patterns", true}, {"large-groups", number % 2 == 0}, {"doubles", number % 4 == 1}};
    twin_arena arena = {0};
    twin_generator *generator = twin_generator_create(&arena);
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < TWIN_COUNT(forced) && status == TWIN_OK; i++) {
        status = twin_generator_force(generator, forced[i].name, forced[i].is_on);
    }
    status = status == TWIN_OK ? twin_generator_make(generator, 1, number, out) : status;
    twin_arena_release(&arena);
    return status;
}

twin_status twin_random_kernel_make(twin_random_kernel *out, uint64_t number,
                                    twin_test_target target)
{
    *out = (twin_random_kernel){0};
    const twin_emu_options options = twin_test_options(target);
    twin_status status = generate(&out->generated, number);
    const twin_case *self = out->generated.self;
    if (status == TWIN_OK) {
        status = twin_module_create(&out->module, &self->source, &options.profile, NULL);
    }
    return status == TWIN_OK
               ? twin_case_bind(&out->binding, self, twin_module_signature(out->module, 0), 1)
               : status;
}

void twin_random_kernel_release(twin_random_kernel *kernel)
{
    twin_binding_release(&kernel->binding);
    twin_module_destroy(kernel->module);
    twin_generated_release(&kernel->generated);
    twin_arena_release(&kernel->arena);
}

twin_status twin_random_kernel_run(twin_random_kernel *kernel, twin_test_target target,
                                   const void ***memories)
{
    const twin_launch *launch = &kernel->binding.launch;
    const twin_call *call = &launch->call;
    twin_test_arg *args = TWIN_NEW_ARRAY(&kernel->arena, twin_test_arg, call->arg_count);
    *memories = TWIN_NEW_ARRAY(&kernel->arena, const void *, launch->memory_count);
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        args[i] = (twin_test_arg){arg->kind, arg->value, .size = arg->size};
        if (arg->kind == TWIN_PARAM_BUFFER) {
            void *copy =
                twin_arena_copy(&kernel->arena, launch->memories[arg->memory].bytes, arg->size);
            args[i] = twin_test_buffer(copy, arg->size);
            (*memories)[arg->memory] = copy;
        }
    }
    const twin_emu_options options = twin_test_options(target);
    twin_test_program *program;
    twin_status status = twin_test_build_source(&program, &options, &launch->source);
    if (status == TWIN_OK) {
        status = twin_test_launch(program, call->kernel, call->range, args, call->arg_count);
    }
    twin_test_destroy(program);
    return status;
}

static bool is_same_span(const twin_scalar_span *span, const char *left, const char *right)
{
    const size_t size = twin_scalars[span->type].size;
    bool is_same = true;
    for (uint64_t at = span->offset; at < span->offset + (span->count * size); at += size) {
        is_same &= memcmp(left + at, right + at, size) == 0 ||
                   (twin_scalars[span->type].is_float &&
                    isnan(twin_datum_load(span->type, left + at).real) &&
                    isnan(twin_datum_load(span->type, right + at).real));
    }
    return is_same;
}

twin_status twin_random_kernel_compare(twin_random_kernel *kernel, const void *const *left,
                                       const void *const *right)
{
    const twin_call *call = &kernel->binding.launch.call;
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        const twin_param *param = &twin_module_signature(kernel->module, 0)->params[i];
        if (arg->kind != TWIN_PARAM_BUFFER) {
            continue;
        }
        const twin_shape shape = twin_shape_significant(&kernel->arena, param->layout);
        for (uint64_t at = 0; at < arg->size; at += param->layout->size) {
            for (size_t j = 0; j < shape.span_count; j++) {
                if (!is_same_span(&shape.spans[j], (const char *)left[arg->memory] + at,
                                  (const char *)right[arg->memory] + at)) {
                    return twin_fail(TWIN_ERR_INTERNAL, "%s[%" PRIu64 "] differs", param->name,
                                     at / param->layout->size);
                }
            }
        }
    }
    return TWIN_OK;
}
