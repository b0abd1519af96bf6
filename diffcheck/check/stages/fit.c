/* Settles the range, and skips a launch that the device or the twin cannot take. */
#include "core/range.h"
#include "diffcheck/check/stages/stages.h"

#include <inttypes.h>

twin_status twin_features_fit(const twin_kernel_facts *facts, const twin_profile *target)
{
    const char *lacked = NULL;
    if (facts->uses_double && !twin_profile_has(target, "cl_khr_fp64")) {
        lacked = "double";
    } else if (facts->uses_images && !target->images) {
        lacked = "images";
    } else if (facts->uses_sub_groups && !target->sub_group_size) {
        lacked = "sub-groups";
    }
    return lacked ? twin_fail(TWIN_ERR_UNSUPPORTED, "the kernel needs %s, which the device lacks",
                              lacked)
                  : TWIN_OK;
}

/* A limit of 0 is one that the profile does not state. */
static twin_status check_limit(const char *name, const char *what, uint64_t needed, uint64_t limit)
{
    if (limit && needed > limit) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "`%s` needs %" PRIu64 " %s, and the device offers %" PRIu64, name, needed,
                         what, limit);
    }
    return TWIN_OK;
}

static twin_status check_image(const twin_profile *target, const char *name,
                               const twin_image_layout *image)
{
    const uint64_t *most = image->kind == TWIN_IMAGE_3D ? target->max_image3d : target->max_image2d;
    const struct {
        const char *what;
        uint64_t needed, limit;
    } sizes[] = {
        {"texels in a row", image->width,
         image->kind == TWIN_IMAGE_1D_BUFFER ? target->max_image_buffer : most[0]},
        {"rows", image->height, most[1]},
        {"slices", image->depth, target->max_image3d[2]},
        {"layers", image->layers, target->max_image_layers},
    };
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < TWIN_COUNT(sizes) && status == TWIN_OK; i++) {
        status = check_limit(name, sizes[i].what, sizes[i].needed, sizes[i].limit);
    }
    return status;
}

static twin_status check_memory(const twin_profile *target, const twin_param *param,
                                const twin_arg *arg)
{
    if (arg->kind == TWIN_PARAM_IMAGE) {
        return check_image(target, param->name, &arg->image);
    }
    if (arg->kind != TWIN_PARAM_BUFFER || arg->memory == TWIN_NO_MEMORY) {
        return TWIN_OK;
    }
    if (target->base_align_bytes && arg->offset % target->base_align_bytes) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "`%s` starts at byte %" PRIu64 " of its buffer, and the device needs a "
                         "multiple of %u",
                         param->name, arg->offset, target->base_align_bytes);
    }
    return param->space == TWIN_SPACE_CONSTANT
               ? check_limit(param->name, "bytes of constant memory", arg->size,
                             target->constant_bytes)
               : check_limit(param->name, "bytes in one buffer", arg->size,
                             target->max_alloc_bytes);
}

static twin_range_rules rules_for(const twin_signature *signature, const twin_kernel_facts *facts,
                                  const twin_profile *target)
{
    return (twin_range_rules){.profile = target,
                              .required_local = signature->required_local,
                              .non_uniform_groups = facts->non_uniform_groups};
}

twin_status twin_call_fits(const twin_call *call, const twin_signature *signature,
                           const twin_kernel_facts *facts, const twin_profile *target)
{
    twin_range_rules rules = rules_for(signature, facts, target);
    twin_status status = twin_range_check(&call->range, &rules);
    status = status == TWIN_OK ? twin_features_fit(facts, target) : status;
    if (status == TWIN_OK && facts->unsupported) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "the twin cannot run it: %s", facts->unsupported);
    }
    uint64_t local_bytes = facts->local_bytes;
    for (size_t i = 0; i < call->arg_count && status == TWIN_OK; i++) {
        local_bytes += call->args[i].kind == TWIN_PARAM_LOCAL ? call->args[i].size : 0;
        status = check_memory(target, &signature->params[i], &call->args[i]);
    }
    return status == TWIN_OK ? check_limit(call->kernel, "bytes of local memory", local_bytes,
                                           target->local_bytes)
                             : status;
}

/* Drivers choose differently, and a kernel can see the choice, so it is made here for both sides.
 */
static void choose_local(twin_check_state *check)
{
    twin_range_rules rules =
        rules_for(check->request->signature, check->request->facts, check->request->target);
    twin_kernel_limits limits = {0};
    if (check->device == &check->own_device && !twin_range_has_local(&check->launch.call.range)) {
        twin_runner_kernel_limits(check->runner, &check->launch,
                                  twin_check_build_seconds(&check->request->options), &limits,
                                  &check->own_device);
        rules.limits = check->own_device.status == TWIN_OK ? &limits : NULL;
    }
    twin_range_choose_local(&check->launch.call.range, &rules);
}

static twin_status open_view(twin_check_state *check)
{
    const twin_check_request *request = check->request;
    const twin_assumptions *assumed = &request->options.assumed;
    twin_profile target = *request->target;
    if (assumed->address_bits && assumed->address_bits != target.address_bits) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "the kernel is declared to need %u address bits, and the device has %u",
                         assumed->address_bits, target.address_bits);
    }
    bool resizes = assumed->sub_group_size && request->facts->uses_sub_groups;
    target.sub_group_size = resizes ? assumed->sub_group_size : target.sub_group_size;
    return twin_examination_open(&check->exam, &check->launch, &target,
                                 resizes ? NULL : request->module);
}

twin_status twin_stage_fit(twin_check_state *check)
{
    const twin_check_request *request = check->request;
    twin_status status =
        twin_call_fits(&check->launch.call, request->signature, request->facts, request->target);
    status = status == TWIN_OK ? open_view(check) : status;
    if (status == TWIN_ERR_UNSUPPORTED) {
        /* A launch that the device has run all the same goes unchecked. */
        if (request->observed && request->observed->step == TWIN_STEP_DONE) {
            twin_result_give_up(check->result, TWIN_GAP_UNSUPPORTED, "%s", twin_last_error());
        }
        twin_result_skip(check->result, "%s", twin_last_error());
        check->is_finished = true;
        return TWIN_OK;
    }
    if (status == TWIN_OK) {
        choose_local(check);
    }
    return status;
}
