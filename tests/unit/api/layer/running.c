/* See running.h. */
#include "tests/unit/api/layer/running.h"

void run_set_up(void)
{
    cli_set_up();
    /* One build of each kernel then serves every range. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
}

size_t run_row(const char *kernel, const char *verdict)
{
    size_t found = 0, count = 0;
    for (size_t i = 0; cli_result(i); i++) {
        if (strcmp(cli_field(i, "kernel"), kernel) == 0 &&
            strcmp(cli_field(i, "verdict"), verdict) == 0) {
            found = i;
            count++;
        }
    }
    cr_assert_eq(count, 1, "%zu results for %s and %s in:\n%s", count, kernel, verdict,
                 cli_output());
    return found;
}

long long run_count(const char *kernel, const char *verdict, const char *key)
{
    return json_integer_value(json_object_get(cli_result(run_row(kernel, verdict)), key));
}

void run_plant_fault(void)
{
    cli_alter_source("(int)i) + step;", "(int)i) + step + (step == 10);");
}

void run_sabotage(const char *fault)
{
    setenv("OPENCL_LAYERS", TWIN_SABOTAGING_LAYER, 1);
    setenv("SABOTAGE", fault, 1);
}
