/* libFuzzer's way into the preprocessor, the parser and the lowering. scripts/fuzz-front runs it.
 */
#include "emu/emu.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The length picks the options and the target, so that an input is plain source. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const options[] = {"", "-cl-std=CL2.0",
                                          "-cl-std=CL3.0 -cl-fast-relaxed-math"};
    twin_profile target;
    twin_emu_profile(&target);
    target.address_bits = size % 2 ? 32 : 64;
    const twin_source_file file = {"k.cl", (const char *)data, size};
    const twin_source_unit unit = {
        .files = &file, .file_count = 1, .options = options[size % TWIN_COUNT(options)]};
    twin_module *module;
    twin_text log = {0};
    const twin_status status = twin_module_create(&module, &(twin_source){&unit, 1}, &target, &log);
    if (status == TWIN_ERR_INTERNAL) {
        fprintf(stderr, "%s\n", twin_last_error());
        abort();
    }
    twin_module_destroy(module);
    twin_text_release(&log);
    return 0;
}
