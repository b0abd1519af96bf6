/* Finds structs whose size on the host is not their size in the kernel. */
#include "core/shape.h"
#include "diffcheck/check/stages/stages.h"

#include <inttypes.h>

static const char *field_table(twin_result *result, const twin_layout *record)
{
    const char *table = twin_result_format(result, "the kernel's %s:", record->name);
    for (uint64_t i = 0; i < record->count; i++) {
        const twin_field *field = &record->fields[i];
        table = twin_result_format(result, "%s\n  offset %4" PRIu64 ", size %4" PRIu64 ": %s %s",
                                   table, field->offset, field->layout->size, field->layout->name,
                                   field->name);
    }
    return table;
}

static void report(twin_check_state *check, const twin_param *param, uint64_t size)
{
    twin_result *result = check->result;
    const twin_layout *record = param->layout;
    const char *width = record->address_sized
                            ? twin_result_format(result, " with %u address bits",
                                                 check->request->target->address_bits)
                            : "";
    twin_finding finding = {
        .kind = TWIN_FINDING_LAYOUT_MISMATCH,
        .verdict = record->address_sized ? TWIN_VERDICT_NON_PORTABLE : TWIN_VERDICT_KERNEL_BUG,
        .place = param->place,
        .message = twin_result_format(
            result, "the host gives %" PRIu64 " bytes for `%s`, but %s%s takes %" PRIu64 "%s", size,
            param->name, param->kind == TWIN_PARAM_BUFFER ? "each " : "", record->name,
            record->size, width),
        .variable = param->name,
        .detail = field_table(result, record),
    };
    twin_result_add(result, &finding);
    check->is_finished = true;
}

twin_status twin_stage_struct_sizes(twin_check_state *check)
{
    const twin_check_request *request = check->request;
    for (size_t i = 0; i < check->launch.call.arg_count; i++) {
        const twin_param *param = &request->signature->params[i];
        const twin_arg *arg = &check->launch.call.args[i];
        if (!param->layout || !twin_layout_is_record(param->layout) || !param->layout->size) {
            continue;
        }
        bool is_array = request->args && request->args[i].whole_elements &&
                        request->args[i].layout == param->layout;
        if (arg->kind == TWIN_PARAM_VALUE ? arg->size != param->layout->size
                                          : is_array && arg->size % param->layout->size) {
            report(check, param, arg->size);
        }
    }
    return TWIN_OK;
}
