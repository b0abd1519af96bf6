/* From a case and a device to the checker's request. */
#include "diffcheck/case/trial.h"

#include "core/suggest.h"

#include <stdlib.h>
#include <string.h>

/* A macro that the device defines can uncover tests of further ones. */
enum {
    MOST_PROBES = 4
};

twin_status twin_kernel_find(const twin_module *module, const char *kernel, size_t *index)
{
    if (twin_module_find(module, kernel, index)) {
        return TWIN_OK;
    }
    twin_arena arena = {0};
    size_t count = twin_module_kernel_count(module);
    const char **names = TWIN_NEW_ARRAY(&arena, const char *, count);
    for (size_t i = 0; names && i < count; i++) {
        names[i] = twin_module_signature(module, i)->name;
    }
    const char *hint = names ? twin_suggest(&arena, kernel, names, count) : NULL;
    twin_status status = twin_fail(TWIN_ERR_ARGUMENT, "the source has no kernel \"%s\"; %s", kernel,
                                   hint ? hint : "");
    twin_arena_release(&arena);
    return status;
}

/* Whether the device turned out to define some of the macros that the source tests. */
static bool learn_macros(const twin_module *module, twin_runner *runner, const twin_source *source,
                         twin_profile *target, double seconds, twin_result *notes)
{
    size_t count = 0;
    const char *const *names = twin_module_undefined_macros(module, &count);
    size_t known = strlen(target->macros);
    if (count && twin_runner_probe_macros(runner, source->units[0].options, names, count, seconds,
                                          target) != TWIN_OK) {
        twin_result_note(notes, "the device could not be asked which macros it defines: %s",
                         twin_last_error());
    }
    return strlen(target->macros) != known;
}

/* What a header from a folder says is not known yet, so an #include counts too. */
static bool may_test_version(const twin_source_unit *unit)
{
    static const char *const signs[] = {"__OPENCL_C_VERSION__", "__opencl_c_", "include"};
    for (size_t i = 0; i < TWIN_COUNT(signs); i++) {
        for (size_t j = 0; j < unit->file_count; j++) {
            if (memmem(unit->files[j].text, unit->files[j].length, signs[i], strlen(signs[i]))) {
                return true;
            }
        }
    }
    return strstr(unit->options, signs[0]) != NULL;
}

/* With no -cl-std, OpenCL asks for the highest 1.x, and some drivers take 3.0 all the same. */
static void learn_version(twin_runner *runner, const twin_source *source, twin_profile *target,
                          double seconds)
{
    static const char *const name = "__OPENCL_C_VERSION__";
    bool matters = false;
    for (size_t i = 0; i < source->unit_count; i++) {
        matters |=
            !strstr(source->units[i].options, "-cl-std=") && may_test_version(&source->units[i]);
    }
    twin_profile answer = {0};
    if (matters && twin_runner_has_device(runner) &&
        twin_runner_probe_macros(runner, "", &name, 1, seconds, &answer) == TWIN_OK &&
        answer.macros[0]) {
        target->default_c_version = (uint32_t)strtoul(answer.macros + strlen(name) + 1, NULL, 10);
    }
}

twin_status twin_module_create_as_device(twin_module **out, twin_runner *runner,
                                         const twin_source *source, twin_profile *target,
                                         double seconds, twin_result *notes)
{
    learn_version(runner, source, target, seconds);
    for (unsigned probes = 0;; probes++) {
        twin_status status = twin_module_create(out, source, target, NULL);
        if (status != TWIN_OK || probes == MOST_PROBES || !twin_runner_has_device(runner) ||
            !learn_macros(*out, runner, source, target, seconds, notes)) {
            return status;
        }
        twin_module_destroy(*out);
        *out = NULL;
    }
}

static twin_status check_valid(twin_trial *trial, const twin_case *self, const twin_module *module)
{
    size_t kernel = 0;
    twin_status status = twin_kernel_find(module, self->kernel, &kernel);
    if (status != TWIN_OK) {
        return twin_fail(status, "%s: kernel: %s", self->path, twin_last_error());
    }
    twin_binding binding;
    status =
        twin_case_bind(&binding, self, twin_module_signature(module, kernel), trial->result.seed);
    twin_binding_release(&binding);
    return status;
}

/* A kernel that is not there for this device is skipped if it is there for the twin, which has
 * every feature. Otherwise the input is bad. */
static twin_status explain_absence(twin_trial *trial, const twin_case *self)
{
    twin_result *result = &trial->result;
    const char *cause = twin_last_error();
    cause = twin_result_format(result, "%.*s", (int)strcspn(cause, "\n"), cause);
    twin_profile everything;
    twin_emu_profile(&everything);
    twin_module *module = NULL;
    twin_status status = twin_module_create(&module, &self->source, &everything, &trial->log);
    if (status == TWIN_OK) {
        status = check_valid(trial, self, module);
        twin_module_destroy(module);
        twin_result_skip(result, "the source needs what this device lacks: %s", cause);
    } else if (status == TWIN_ERR_UNSUPPORTED) {
        twin_result_skip(result, "the twin cannot take the source: %s", cause);
        status = TWIN_OK;
    } else if (status == TWIN_ERR_ARGUMENT) {
        status = twin_fail(status, "%s: options: %s", self->path, twin_last_error());
    }
    return status;
}

/* What the caller declares goes before what the case does, and their suppressions add up. */
static twin_check_options with_case(twin_result *result, const twin_case *self,
                                    twin_check_options options)
{
    twin_assumptions *assumed = &options.assumed;
    assumed->lockstep = assumed->lockstep ? assumed->lockstep : self->assumed.lockstep;
    assumed->sub_group_size =
        assumed->sub_group_size ? assumed->sub_group_size : self->assumed.sub_group_size;
    assumed->address_bits =
        assumed->address_bits ? assumed->address_bits : self->assumed.address_bits;
    options.suppressions = twin_result_format(result, "%s%s", self->suppressions,
                                              options.suppressions ? options.suppressions : "");
    return options;
}

/* The twin's own profile stands for no device in particular, and so has any address width. */
static void take_width(twin_profile *target, uint32_t address_bits)
{
    twin_profile own;
    twin_emu_profile(&own);
    if (address_bits && strcmp(own.name, target->name) == 0) {
        target->address_bits = address_bits;
    }
}

twin_status twin_trial_prepare(twin_trial *out, twin_runner *runner, const twin_profile *device,
                               const twin_case *self, uint64_t seed,
                               const twin_check_options *options)
{
    *out = (twin_trial){.target = *device, .result = {.has_seed = true, .seed = seed}};
    twin_result *result = &out->result;
    result->case_name = twin_result_format(result, "%s", self->name);
    result->kernel = twin_result_format(result, "%s", self->kernel);
    twin_check_options settled = with_case(result, self, *options);
    take_width(&out->target, settled.assumed.address_bits);
    twin_result_set_target(result, device, twin_runner_has_device(runner));

    size_t kernel = 0;
    if (twin_module_create_as_device(&out->module, runner, &self->source, &out->target,
                                     twin_check_build_seconds(options), result) != TWIN_OK ||
        twin_kernel_find(out->module, self->kernel, &kernel) != TWIN_OK) {
        return explain_absence(out, self);
    }
    out->signature = twin_module_signature(out->module, kernel);
    twin_status status = twin_case_bind(&out->binding, self, out->signature, seed);
    if (status != TWIN_OK) {
        return status;
    }
    out->request = (twin_check_request){
        .launch = &out->binding.launch,
        .target = &out->target,
        .module = out->module,
        .macros_unknown = result->finding_count > 0,
        .signature = out->signature,
        .facts = twin_module_facts(out->module, kernel),
        .args = out->binding.args,
        .options = settled,
    };
    return TWIN_OK;
}

twin_status twin_trial_run(twin_trial *out, twin_runner *runner, const twin_profile *device,
                           const twin_case *self, uint64_t seed, const twin_check_options *options)
{
    twin_status status = twin_trial_prepare(out, runner, device, self, seed, options);
    if (status != TWIN_OK || !out->signature) {
        return status;
    }
    status = twin_check(runner, &out->request, &out->result, &out->outputs);
    return status == TWIN_OK ? status : twin_fail(status, "%s: %s", self->path, twin_last_error());
}

void twin_trial_release(twin_trial *trial)
{
    twin_result_release(&trial->result);
    twin_check_outputs_release(&trial->outputs);
    twin_binding_release(&trial->binding);
    twin_text_release(&trial->log);
    twin_module_destroy(trial->module);
    trial->module = NULL;
}
