/* The driver's program binaries, of earlier releases. */
#include "tests/unit/api/icd/fixture.h"

#include "tests/formats/samples.h"

enum {
    FORMAT_OFFSET = 8
};

static void close_driver(void)
{
    icd_close();
    cli_tear_down();
}

TestSuite(binaries, .init = samples_set_up, .fini = close_driver);

static cl_program program_of(const char *path, char format)
{
    twin_text text = {0};
    TWIN_ASSERT_OK(twin_file_read(&text, path, UINT16_MAX));
    text.data[FORMAT_OFFSET] = format;
    const unsigned char *bytes = (const unsigned char *)text.data;
    cl_program program = clCreateProgramWithBinary(icd.context, 1, &icd.device, &text.length,
                                                   &bytes, NULL, &icd.code);
    twin_text_release(&text);
    return program;
}

static void expect_answer(const char *path)
{
    cl_program program = program_of(path, 1);
    OK(icd.code);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(icd_answer(icd_kernel_of(program)), 42);
}

Test(binaries, one_of_the_twins_own_device_runs)
{
    icd_open();
    expect_answer("binary/own.bin");
    REFUSED(program_of("binary/profiled.bin", 1), CL_INVALID_BINARY);
}

Test(binaries, one_of_a_profile_runs_under_that_profile)
{
    setenv("CLTWIN_PROFILE", "profile.json", 1);
    icd_open();
    expect_answer("binary/profiled.bin");
    REFUSED(program_of("binary/own.bin", 1), CL_INVALID_BINARY);
}

Test(binaries, a_later_format_is_refused)
{
    icd_open();
    REFUSED(program_of("binary/own.bin", 100), CL_INVALID_BINARY);
    cr_assert(strstr(icd.message, "has format 100; this cltwin reads"), "%s", icd.message);
}
