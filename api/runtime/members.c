/* Holds a struct of the host's against the kernel's, member by member. */
#include "api/runtime/runtime.h"

#include "core/shape.h"
#include "diffcheck/check/layouts.h"

static twin_status members_check(const twin_param *param, const twin_struct_member *members,
                                 size_t count)
{
    if (!param->layout || !twin_layout_is_record(param->layout)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "`%s` (%s) is no struct, and points to none",
                         param->name, param->type_name);
    }
    for (size_t i = 0; i < count; i++) {
        if (!members || !members[i].name) {
            return twin_fail(TWIN_ERR_ARGUMENT, "member %zu has no name: use TWIN_MEMBER()", i);
        }
    }
    return TWIN_OK;
}

twin_status twin_kernel_check_struct(twin_kernel *kernel, const char *param, uint64_t size,
                                     const twin_struct_member *members, size_t count)
{
    if (!kernel || !param) {
        return kernel ? TWIN_REQUIRE(param) : TWIN_REQUIRE(kernel);
    }
    size_t index = 0;
    twin_status status = twin_kernel_find_param(kernel, param, &index);
    if (status == TWIN_OK) {
        status = members_check(&kernel->signature->params[index], members, count);
    }
    if (status != TWIN_OK) {
        return status;
    }
    twin_run_record *record = &kernel->last;
    twin_result *result = &record->result;
    twin_run_release(record);
    record->run.printed = "";
    kernel->launched = true;
    twin_members_check(result, &kernel->signature->params[index],
                       &(twin_members){(twin_struct_member *)members, count, size});
    status = result->failed ? twin_fail_memory() : twin_run_publish(record);
    if (status == TWIN_OK && result->finding_count) {
        return twin_fail(TWIN_ERR_ARGUMENT, "kernel %s: %s:\n%s", kernel->signature->name,
                         result->findings[0].message, result->findings[0].detail);
    }
    return status;
}
