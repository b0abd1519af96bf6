/* Trying other values for the scalars of a made-up case. */
#include "diffcheck/case/derive.h"
#include "diffcheck/case/trial.h"

#include <string.h>

enum {
    MOST_OPERATIONS = 1 << 26 /* for each try */
};

/* A division by 0, or a loop with a step of 0, says only that the value makes no sense. */
static bool shows_fault(twin_runner *runner, const twin_case *self, bool is_first_guess)
{
    twin_profile target;
    twin_emu_profile(&target);
    twin_trial trial;
    twin_inspection *inspection = NULL;
    bool shows = false;
    if (twin_trial_prepare(&trial, runner, &target, self, self->seed, &(twin_check_options){0}) ==
            TWIN_OK &&
        trial.signature &&
        twin_call_fits(&trial.binding.launch.call, trial.signature, trial.request.facts, &target) ==
            TWIN_OK &&
        twin_inspection_create(&inspection, trial.module, &trial.binding.launch,
                               &(twin_inspect_options){.operations = MOST_OPERATIONS}) == TWIN_OK) {
        const twin_inspect_report *report = twin_inspection_report(inspection);
        shows = report->fault_count > 0;
        for (size_t i = 0; !is_first_guess && i < report->fault_count; i++) {
            shows &= report->faults[i].kind != TWIN_FINDING_UNDEFINED_VALUE &&
                     report->faults[i].kind != TWIN_FINDING_HANG;
        }
    }
    twin_inspection_destroy(inspection);
    twin_trial_release(&trial);
    return shows;
}

static bool is_open(const char *name, const json_t *value, const char *const *given)
{
    for (; *given; given++) {
        if (strcspn(*given, "=") == strlen(name) && strncmp(*given, name, strlen(name)) == 0) {
            return false;
        }
    }
    return json_is_number(value) && twin_guess_is_blind(name);
}

static twin_case *try_value(twin_runner *runner, const twin_case *self, const char *name, int value)
{
    json_t *document = json_deep_copy(self->root);
    twin_case *other = NULL;
    if (json_object_set_new(json_object_get(document, "args"), name, json_integer(value)) == 0 &&
        twin_case_create(&other, document, self->path, NULL) == TWIN_OK &&
        !shows_fault(runner, other, false)) {
        twin_case_destroy(other);
        other = NULL;
    }
    json_decref(document);
    return other;
}

void twin_case_seek_fault(twin_case **self, const char *const *given)
{
    twin_runner *runner = NULL;
    twin_case *faulty = NULL;
    json_t *args = json_object_get((*self)->root, "args");
    void *at =
        twin_runner_create(&runner, &(twin_supplier){0}) == TWIN_OK ? json_object_iter(args) : NULL;
    for (; at && !faulty; at = json_object_iter_next(args, at)) {
        const char *name = json_object_iter_key(at);
        for (int value = 0;
             value <= 1 && !faulty && is_open(name, json_object_iter_value(at), given); value++) {
            faulty = try_value(runner, *self, name, value);
        }
    }
    if (faulty && !shows_fault(runner, *self, true)) {
        twin_case_destroy(*self);
        *self = faulty;
    } else {
        twin_case_destroy(faulty);
    }
    twin_runner_destroy(runner);
}
