/* A module from text, for looking at what the passes and emitters make of it. */
#ifndef TWIN_TESTS_EMITTERS_FIXTURE_H
#define TWIN_TESTS_EMITTERS_FIXTURE_H

#include "emu/module/module.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <string.h>

static inline twin_module *module_of(const char *text)
{
    twin_profile profile;
    twin_module *module;
    twin_source_file file = {"test.cl", text, strlen(text)};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_emu_profile(&profile);
    TWIN_ASSERT_OK(twin_module_create(&module, &(twin_source){&unit, 1}, &profile, NULL));
    return module;
}

#endif
