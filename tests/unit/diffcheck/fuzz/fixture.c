/* Running a case on the instrumented twin. */
#include "tests/unit/diffcheck/fuzz/fixture.h"

#include "diffcheck/case/trial.h"
#include "diffcheck/check/examination.h"

#include <xxhash.h>

uint64_t run_clean(const twin_case *self, uint32_t address_bits)
{
    twin_profile target;
    twin_emu_profile(&target);
    target.address_bits = address_bits;
    twin_module *module = NULL;
    cr_assert_eq(twin_module_create(&module, &self->source, &target, NULL), TWIN_OK, "%s",
                 twin_last_error());
    size_t kernel = 0;
    twin_binding binding;
    twin_examination exam;
    TWIN_ASSERT_OK(twin_kernel_find(module, self->kernel, &kernel));
    TWIN_ASSERT_OK(twin_case_bind(&binding, self, twin_module_signature(module, kernel), 1));
    TWIN_ASSERT_OK(twin_examination_open(&exam, &binding.launch, &target, module));
    TWIN_ASSERT_OK(twin_examination_run(&exam, (twin_inspect_options){0}));
    cr_assert(twin_examination_is_clean(&exam), "%s: %s, in %s", self->name,
              exam.report->faults[0].message, exam.report->faults[0].sites[0].statement);
    for (size_t i = 0; i < exam.report->warning_count; i++) {
        const twin_fault *warning = &exam.report->warnings[i];
        cr_expect(warning->harm == TWIN_HARM_NONE, "%s: %s", warning->message,
                  warning->sites[0].statement);
    }

    uint64_t hash = 0;
    for (size_t i = 0; i < binding.launch.memory_count; i++) {
        hash = XXH3_64bits_withSeed(twin_inspection_memory(exam.inspection, i),
                                    binding.launch.memories[i].size, hash);
    }
    twin_examination_release(&exam);
    twin_binding_release(&binding);
    twin_module_destroy(module);
    return hash;
}
