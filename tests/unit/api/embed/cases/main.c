/* Checks the embedded twins of some cases or, given engines such as `embedded compiled`, times the
 * cases with each. */
#include "diffcheck/case/trial.h"
#include "diffcheck/report/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_RUNS = 30
};

static const double enough_seconds = 0.1;

#define CASE(name, path) extern const twin_embedded name;
#include "cases.def"
#undef CASE

static const struct {
    const twin_embedded *embedded;
    const char *path;
} cases[] = {
#define CASE(name, path) {&(name), path},
#include "cases.def"
#undef CASE
};

/* Gives the shortest of some runs, and fails if that engine has no code for the launch. */
static twin_status run_with(const char *engine, twin_emitter emitter, const twin_launch *launch,
                            int runs, double *seconds)
{
    twin_emu_options options = {.emitter = emitter};
    twin_runner *runner;
    twin_emu_profile(&options.profile);
    setenv("CLTWIN_ENGINE", engine, 1);
    twin_status status = twin_runner_create(&runner, &(twin_supplier){0});
    *seconds = INFINITY;
    for (double spent = 0; status == TWIN_OK && runs-- && spent < enough_seconds;) {
        twin_outcome outcome = {0};
        twin_runner_run(runner, &options, launch, (twin_time_limits){0}, &outcome);
        if (outcome.step != TWIN_STEP_DONE) {
            status = twin_fail(outcome.status, "%s", twin_text_string(&outcome.error));
        }
        spent += outcome.seconds;
        *seconds = fmin(*seconds, outcome.seconds);
        twin_outcome_release(&outcome);
    }
    twin_runner_destroy(runner);
    unsetenv("CLTWIN_ENGINE");
    return status;
}

static twin_status time_case(const twin_case *self, const twin_profile *target, char **engines)
{
    twin_module *module = NULL;
    twin_binding binding = {0};
    size_t kernel = 0;
    twin_status status = twin_module_create(&module, &self->source, target, NULL);
    status = status == TWIN_OK ? twin_kernel_find(module, self->kernel, &kernel) : status;
    if (status == TWIN_OK) {
        status = twin_case_bind(&binding, self, twin_module_signature(module, kernel), self->seed);
    }
    printf("%-12s", self->name);
    for (; status == TWIN_OK && *engines; engines++) {
        double seconds;
        status = run_with(*engines, TWIN_EMITTER_LANES, &binding.launch, MOST_RUNS, &seconds);
        printf("  %s %9.3f ms", *engines, seconds * 1e3);
    }
    puts("");
    twin_binding_release(&binding);
    twin_module_destroy(module);
    return status;
}

/* The checker compares the twin's variants with each other and with the case's expected values. */
static twin_status check_case(const twin_case *self, const twin_profile *target)
{
    twin_runner *runner;
    twin_trial trial = {0};
    twin_text text = {0};
    double seconds;
    twin_status status = twin_runner_create(&runner, &(twin_supplier){0});
    if (status == TWIN_OK) {
        status = twin_trial_run(&trial, runner, target, self, self->seed, &(twin_check_options){0});
    }
    if (status == TWIN_OK) {
        twin_result_write_text(&trial.result, &self->source, false, &text);
        fputs(twin_text_string(&text), stdout);
        status = twin_result_verdict(&trial.result) == TWIN_VERDICT_MATCH
                     ? run_with("embedded", TWIN_EMITTER_LANES, &trial.binding.launch, 1, &seconds)
                     : twin_fail(TWIN_ERR_INTERNAL, "its verdict is not a match");
    }
    if (status == TWIN_OK) {
        status = run_with("embedded", TWIN_EMITTER_PLAIN, &trial.binding.launch, 1, &seconds);
    }
    twin_text_release(&text);
    twin_trial_release(&trial);
    twin_runner_destroy(runner);
    return status;
}

int main(int count, char **arguments)
{
    twin_profile target;
    size_t failures = 0;
    twin_emu_profile(&target);
    if (count == 1) {
        setenv("CLTWIN_CC", "no compiler", 1);
    }
    for (size_t i = 0; i < TWIN_COUNT(cases); i++) {
        twin_case *self;
        twin_status status = twin_case_load(&self, cases[i].path, NULL);
        if (status == TWIN_OK) {
            twin_source_unit unit = self->source.units[0];
            unit.embedded = cases[i].embedded;
            self->source.units = &unit;
            status =
                count > 1 ? time_case(self, &target, arguments + 1) : check_case(self, &target);
            twin_case_destroy(self);
        }
        if (status != TWIN_OK) {
            printf("%s: %s\n", cases[i].path, twin_last_error());
            failures++;
        }
    }
    printf("%zu cases, %zu failed\n", TWIN_COUNT(cases), failures);
    return failures > 0;
}
