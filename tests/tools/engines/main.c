/* Holds the compiled checks against the interpreter, and times them beside the compiled twin. */
#include "core/os/machine.h"
#include "emu/bounds/shadow.h"
#include "emu/inspect.h"
#include "emu/instrument/compiled_checks.h"
#include "tests/tools/support/random_kernel.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char usage[] =
    "usage: cltwin-engines hold CASE.json...    fails if the two checks disagree on a case\n"
    "       cltwin-engines random COUNT FIRST   the same for the kernels of `cltwin fuzz`\n"
    "       cltwin-engines time CASE.json...    both widths' checks over the twin's launch\n";

enum {
    RUNS = 3
};

typedef struct totals {
    unsigned count, compiled, disagreements;
    double log_ratios, worst;
} totals;

/* A case, bound for one address width. */
typedef struct subject {
    twin_module *module;
    twin_binding binding;
} subject;

static twin_status bind_case(subject *out, const twin_case *source, uint32_t address_bits)
{
    size_t kernel = 0;
    twin_emu_options options = twin_test_options((twin_test_target){.address_bits = address_bits});
    twin_status status = twin_module_create(&out->module, &source->source, &options.profile, NULL);
    if (status == TWIN_OK && !twin_module_find(out->module, source->kernel, &kernel)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "there is no kernel `%s`", source->kernel);
    }
    return status == TWIN_OK
               ? twin_case_bind(&out->binding, source, twin_module_signature(out->module, kernel),
                                source->seed)
               : status;
}

/* Any NaN stands for any other, so such words are let through. */
static bool is_same_memory(const uint8_t *x, const uint8_t *y, uint64_t size)
{
    for (uint64_t at = 0; at < size; at += 4) {
        uint32_t first = 0, second = 0;
        memcpy(&first, x + at, twin_min(4, size - at));
        memcpy(&second, y + at, twin_min(4, size - at));
        if (first != second && (first & second & 0x7f800000) != 0x7f800000) {
            return false;
        }
    }
    return true;
}

static const char *find_disagreement(const twin_inspection *reference,
                                     const twin_compiled_checks *compiled, const twin_vm *vm)
{
    const twin_inspect_report *report = twin_inspection_report(reference);
    if (report->fault_count || report->warning_count || !report->complete) {
        return report->fault_count     ? report->faults[0].message
               : report->warning_count ? report->warnings[0].message
                                       : "it is incomplete";
    }
    for (size_t i = 0; i < vm->launch->memory_count && !compiled->is_order_dependent; i++) {
        if (!is_same_memory(twin_inspection_memory(reference, i), vm->memories[i].data,
                            vm->memories[i].size)) {
            return "its results differ";
        }
        if (!twin_inspection_unset(reference, i) != !compiled->left_unset[i]) {
            return "it leaves other bytes unset";
        }
    }
    return NULL;
}

static bool lies_within(twin_allowance inner, twin_allowance outer, const uint8_t *own)
{
    if (inner.kind != TWIN_ALLOW_RANGE || outer.kind == TWIN_ALLOW_ANY) {
        return inner.kind != TWIN_ALLOW_ANY || outer.kind == TWIN_ALLOW_ANY;
    }
    twin_ir_type type = twin_float_type(inner.size);
    uint64_t bits = twin_bytes_read(own + inner.offset, inner.size);
    bool is_range = outer.kind == TWIN_ALLOW_RANGE;
    return twin_float_of(type, inner.low) >= twin_float_of(type, is_range ? outer.low : bits) &&
           twin_float_of(type, inner.high) <= twin_float_of(type, is_range ? outer.high : bits);
}

/* Compiled bounds may only be tighter than the interpreter's. They are asked for the twin's own
 * results, so that no group is interpreted. */
static const char *find_wider_bound(twin_inspection *reference, const twin_module *module,
                                    const twin_vm *vm)
{
    static char message[128];
    const char *wrong = NULL;
    size_t count = vm->launch->memory_count;
    const void **own = (const void **)calloc(count + 1, sizeof(void *));
    for (size_t i = 0; own && i < count; i++) {
        own[i] = vm->memories[i].data;
    }
    twin_inspection *compiled = NULL;
    bool has_both =
        own && !vm->code.has_atomics && twin_inspection_bound(reference, NULL) == TWIN_OK &&
        twin_inspection_create(&compiled, module, vm->launch,
                               &(twin_inspect_options){.engine = TWIN_CHECKS_COMPILED}) ==
            TWIN_OK &&
        twin_inspection_bound(compiled, own) == TWIN_OK;
    for (size_t i = 0; has_both && i < count; i++) {
        for (uint64_t at = 0; at < vm->memories[i].size && !wrong;) {
            twin_allowance inner = twin_inspection_allowance(compiled, i, at);
            twin_allowance outer = twin_inspection_allowance(reference, i, at);
            if (!lies_within(inner, outer, own[i])) {
                snprintf(message, sizeof message,
                         "byte %" PRIu64 " of memory %zu may be %" PRIx64 " to %" PRIx64
                         ", not %" PRIx64 " to %" PRIx64,
                         at, i, outer.low, outer.high, inner.low, inner.high);
                wrong = message;
            }
            at = inner.offset + inner.size;
        }
    }
    twin_inspection_destroy(compiled);
    free((void *)own);
    return wrong;
}

static twin_status hold(totals *t, const char *name, const twin_module *module,
                        const twin_launch *launch)
{
    twin_vm vm;
    twin_compiled_checks compiled = {0};
    twin_inspection *reference = NULL;
    twin_status status = twin_inspection_create(
        &reference, module, launch, &(twin_inspect_options){.engine = TWIN_CHECKS_INTERPRETED});
    if (status != TWIN_OK) {
        return status;
    }
    const twin_inspect_report *report = twin_inspection_report(reference);
    status = twin_vm_load(&vm, module, launch, 0);
    if (status == TWIN_OK) {
        twin_compiled_checks_run(&compiled, &vm, module, (twin_vm_limits){.deadline = INFINITY});
        const char *wrong = compiled.outcome == TWIN_COMPILED_CLEAN
                                ? find_disagreement(reference, &compiled, &vm)
                                : NULL;
        if (!wrong && compiled.outcome == TWIN_COMPILED_CLEAN) {
            wrong = find_wider_bound(reference, module, &vm);
        }
        if (wrong) {
            printf("%s: DISAGREES: compiled it is clean, but interpreted: %s\n", name, wrong);
        } else if (compiled.outcome != TWIN_COMPILED_CLEAN && !report->fault_count &&
                   !report->warning_count) {
            printf("%s: clean, but %s\n", name,
                   compiled.outcome ? "an assertion fails" : twin_last_error());
        }
        t->count++;
        t->compiled += compiled.outcome == TWIN_COMPILED_CLEAN;
        t->disagreements += wrong != NULL;
    }
    twin_compiled_checks_release(&compiled);
    twin_vm_release(&vm);
    twin_inspection_destroy(reference);
    return status;
}

static twin_status hold_random(totals *t, uint64_t number)
{
    char name[32];
    twin_random_kernel kernel;
    snprintf(name, sizeof name, "kernel %" PRIu64, number);
    twin_status status =
        twin_random_kernel_make(&kernel, number, twin_test_targets[number % 3 ? 0 : 2]);
    status = status == TWIN_OK ? hold(t, name, kernel.module, &kernel.binding.launch) : status;
    twin_random_kernel_release(&kernel);
    return status;
}

/* As in a check, the other width is run unless it is proved to come to the same. */
static twin_status time_checks(const subject widths[2], double *best, const char **engine)
{
    twin_status status = TWIN_OK;
    for (int run = 0; run < RUNS && status == TWIN_OK; run++) {
        double seconds = 0;
        bool is_covered = false;
        for (int i = 0; i < 2 && status == TWIN_OK && !is_covered; i++) {
            twin_inspection *inspection;
            status = twin_inspection_create(&inspection, widths[i].module,
                                            &widths[0].binding.launch, &(twin_inspect_options){0});
            if (status == TWIN_OK) {
                const twin_inspect_report *report = twin_inspection_report(inspection);
                is_covered = i == 0 && twin_inspection_covers(inspection, widths[1].module);
                seconds += report->seconds;
                *engine = is_covered            ? "compiled, once"
                          : report->is_compiled ? "compiled"
                                                : "interpreted";
            }
            twin_inspection_destroy(inspection);
        }
        *best = fmin(*best, seconds);
    }
    return status;
}

/* The buffers are warm, and are put back before each launch. */
static twin_status time_twin(const twin_launch *launch, double *best)
{
    twin_backend *twin = NULL;
    twin_backend_program *program = NULL;
    twin_backend_buffer **buffers =
        (twin_backend_buffer **)calloc(launch->memory_count + 1, sizeof(twin_backend_buffer *));
    twin_emu_options options = twin_test_options((twin_test_target){0});
    twin_status status = buffers ? twin_emu_open(&twin, &options) : twin_fail_memory();
    status = status == TWIN_OK ? twin->ops->program_build(twin, &program, &launch->source, NULL)
                               : status;
    for (size_t i = 0; i < launch->memory_count && status == TWIN_OK; i++) {
        status = twin->ops->buffer_create(twin, &buffers[i], launch->memories[i].size);
    }
    for (int run = 0; run < RUNS && status == TWIN_OK; run++) {
        twin_launch_output output = {0};
        for (size_t i = 0; i < launch->memory_count; i++) {
            twin->ops->buffer_write(twin, buffers[i], 0, launch->memories[i].size,
                                    launch->memories[i].bytes);
        }
        status = twin->ops->launch(twin, program, &launch->call, buffers, &output);
        *best = fmin(*best, output.seconds);
        twin_text_release(&output.printed);
    }
    for (size_t i = 0; twin && i < launch->memory_count; i++) {
        twin->ops->buffer_destroy(twin, buffers[i]);
    }
    if (twin) {
        twin->ops->program_destroy(twin, program);
        twin->ops->close(twin);
    }
    free((void *)buffers);
    return status;
}

static twin_status time_case(totals *t, const char *name, const subject widths[2])
{
    double checks = INFINITY, twin = INFINITY;
    const char *engine = "";
    twin_status status = time_checks(widths, &checks, &engine);
    status = status == TWIN_OK ? time_twin(&widths[0].binding.launch, &twin) : status;
    if (status == TWIN_OK) {
        printf("| %-14s | %9.2f | %9.2f | %6.1f | %s |\n", name, 1e3 * twin, 1e3 * checks,
               checks / twin, engine);
        t->count++;
        t->log_ratios += log(checks / twin);
        t->worst = fmax(t->worst, checks / twin);
    }
    return status;
}

static twin_status take_case(totals *t, const char *path, bool times)
{
    twin_case *source = NULL;
    subject widths[2] = {0};
    twin_status status = twin_case_load(&source, path, NULL);
    for (int i = 0; i < 2 && status == TWIN_OK; i++) {
        status = bind_case(&widths[i], source, i ? 32 : 64);
        if (status == TWIN_OK && !times) {
            status = hold(t, path, widths[i].module, &widths[i].binding.launch);
        }
    }
    status = status == TWIN_OK && times ? time_case(t, source->name, widths) : status;
    for (int i = 0; i < 2; i++) {
        twin_binding_release(&widths[i].binding);
        twin_module_destroy(widths[i].module);
    }
    twin_case_destroy(source);
    return status;
}

int main(int argc, char **argv)
{
    totals t = {0};
    const char *mode = argc > 2 ? argv[1] : "";
    bool times = strcmp(mode, "time") == 0, is_random = strcmp(mode, "random") == 0 && argc == 4;
    if (!times && !is_random && strcmp(mode, "hold") != 0) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    if (times) {
        puts("| Case | Twin, ms | Checks, ms | Ratio | Engine |\n|---|--:|--:|--:|---|");
    }
    uint64_t count = is_random ? strtoull(argv[2], NULL, 10) : (uint64_t)argc - 2;
    for (uint64_t i = 0; i < count; i++) {
        twin_status status = is_random ? hold_random(&t, strtoull(argv[3], NULL, 10) + i)
                                       : take_case(&t, argv[i + 2], times);
        if (status != TWIN_OK) {
            printf("%s: left out: %s\n", is_random ? "a kernel" : argv[i + 2], twin_last_error());
        }
    }
    if (times) {
        printf("\nOf %u cases, the geometric mean is %.1f and the worst %.1f.\n", t.count,
               exp(t.log_ratios / t.count), t.worst);
    } else {
        printf("Of %u launches, %u are clean when compiled, and %u disagree.\n", t.count,
               t.compiled, t.disagreements);
    }
    return t.disagreements || !t.count;
}
