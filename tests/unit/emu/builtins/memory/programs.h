/* Building the OpenCL C files that lie beside these tests. */
#ifndef TWIN_TESTS_MEMORY_BUILTINS_PROGRAMS_H
#define TWIN_TESTS_MEMORY_BUILTINS_PROGRAMS_H

#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>

#define PROGRAM_PATH(name) TWIN_SOURCE_DIR "/tests/unit/emu/builtins/memory/" name

/* Plain with 32 address bits and lanes with 64: both emitters and both widths in two compiles. */
extern const twin_test_target both_emitters[2];

/* Builds for the twin with Intel's sub-group extensions added, or fails the test. */
twin_test_program *program_build(twin_test_target target, const char *path, const char *options);

/* The same for PoCL, in this process. */
twin_test_program *program_build_for_pocl(const char *path, const char *options);

#endif
