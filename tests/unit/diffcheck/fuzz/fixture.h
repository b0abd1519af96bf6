/* Running a case on the instrumented twin, which needs no compiler. */
#ifndef TWIN_TESTS_GENERATOR_FIXTURE_H
#define TWIN_TESTS_GENERATOR_FIXTURE_H

#include "diffcheck/fuzz/fuzz.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <string.h>

/* Asserts that the kernel checks are silent, and gives a hash of all that the launch leaves. */
uint64_t run_clean(const twin_case *self, uint32_t address_bits);

#endif
