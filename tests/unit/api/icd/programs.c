/* Programs, binaries, kernels and launches. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/api/icd/fixture.h"

#include <criterion/redirect.h>

TestSuite(icd_programs, .init = icd_open, .fini = icd_close);

typedef struct binary {
    unsigned char bytes[1024];
    size_t size;
} binary;

/* Releases the program. */
static binary binary_of(cl_program program)
{
    binary made;
    unsigned char *target = made.bytes;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof made.size, &made.size, NULL));
    cr_assert_leq(made.size, sizeof made.bytes);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof target, (void *)&target, NULL));
    OK(clReleaseProgram(program));
    return made;
}

static cl_program program_of(binary saved)
{
    const unsigned char *bytes = saved.bytes;
    return clCreateProgramWithBinary(icd.context, 1, &icd.device, &saved.size, &bytes, NULL,
                                     &icd.code);
}

static cl_program link_of(const char *options, cl_uint count, const cl_program *inputs)
{
    return clLinkProgram(icd.context, 0, NULL, options, count, inputs, NULL, NULL, &icd.code);
}

Test(icd_programs, a_binary_needs_neither_its_headers_nor_its_macros)
{
    twin_scratch scratch = twin_scratch_create();
    twin_scratch_write(&scratch, "base.h", "#define BASE 40\n");
    const char *options =
        twin_arena_format(&scratch.arena, "-I \"%s\" -D x=2 -cl-std=CL3.0", scratch.path);
    cl_program program = icd_source("#include <base.h>\nglobal int two = x;\n#undef x\n"
                                    "kernel void k(global int *x) { *x = BASE + two; }");
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    twin_scratch_destroy(&scratch);

    program = program_of(binary_of(program));
    OK(clBuildProgram(program, 0, NULL, "-D x=3", NULL, NULL));
    cr_assert_eq(icd_answer(icd_kernel_of(program)), 42);
}

Test(icd_programs, a_binary_with_any_byte_changed_or_cut_is_refused)
{
    cl_program program = icd_source("kernel void k() {}");
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    const binary good = binary_of(program);
    for (size_t i = 0; i < good.size; i++) {
        binary changed = good;
        binary cut = good;
        changed.bytes[i] ^= 1;
        cut.size = i;
        REFUSED(program_of(changed), CL_INVALID_BINARY);
        REFUSED(program_of(cut), i ? CL_INVALID_BINARY : CL_INVALID_VALUE);
    }
}

Test(icd_programs, objects_and_a_saved_library_link_with_a_header)
{
    const char *name = "lib/twice.h";
    cl_program header = icd_source("int twice(int);");
    cl_program helper =
        icd_source("static int n() { return 2; } int twice(int x) { return n() * x; }");
    cl_program user = icd_source("#include \"lib/twice.h\"\nstatic int n() { return N; }\n"
                                 "kernel void k(global int *o) { *o = twice(n()); }");
    OK(clCompileProgram(helper, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    OK(clCompileProgram(user, 0, NULL, "-DN=21", 1, &header, &name, NULL, NULL));
    cl_program library = program_of(binary_of(link_of("-create-library", 1, &helper)));
    cr_assert_eq(icd_answer(icd_kernel_of(link_of(NULL, 2, (cl_program[]){user, library}))), 42);

    cl_program unresolved = link_of(NULL, 1, &user);
    EXPECT(icd.code, CL_LINK_PROGRAM_FAILURE);
    cr_assert(strstr(icd_log(unresolved), "twice"), "%s", icd_log(unresolved));
    for (const cl_program *p = (cl_program[]){header, helper, user, library, unresolved, NULL}; *p;
         p++) {
        OK(clReleaseProgram(*p));
    }
}

Test(icd_programs, the_log_names_the_place_of_an_error_or_the_bad_option)
{
    cl_program program = icd_source("kernel void k() {\n    missing = 1;\n}");
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cr_assert(strstr(icd_log(program), "<source>:2:5:"), "%s", icd_log(program));
    EXPECT(clBuildProgram(program, 0, NULL, "-nonsense", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    cr_assert(strstr(icd_log(program), "-nonsense"), "%s", icd_log(program));
    REFUSED(clCreateKernel(program, "k", &icd.code), CL_INVALID_PROGRAM_EXECUTABLE);
    OK(clReleaseProgram(program));
}

Test(icd_programs, an_unsupported_kernel_fails_by_name_while_its_sibling_works)
{
    cl_program program = icd_source("kernel void native() { __asm__(\"nop\"); }\n"
                                    "kernel void k(global int *o) { *o = 42; }");
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cr_assert(strstr(icd_log(program), "`native`"), "%s", icd_log(program));
    REFUSED(clCreateKernel(program, "native", &icd.code), CL_INVALID_KERNEL_DEFINITION);
    cr_assert(strstr(icd.message, "assembly"), "%s", icd.message);
    cl_kernel kernel;
    OK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    OK(clReleaseProgram(program));
    cr_assert_eq(icd_answer(kernel), 42);
}

Test(icd_programs, a_waiting_launch_keeps_the_arguments_that_it_was_given)
{
    cl_int value = 0;
    cl_mem buffer = icd_buffer(sizeof value, &value);
    cl_kernel kernel =
        icd_kernel("kernel void k(global int *o, int2 d) { *o = *o * d.x + d.y; }", NULL);
    cl_event gate = clCreateUserEvent(icd.context, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    EXPECT(clEnqueueTask(icd.queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    EXPECT(clSetKernelArg(kernel, 1, sizeof value, &value), CL_INVALID_ARG_SIZE);
    for (cl_int digit = 1; digit <= 3; digit++) {
        OK(clSetKernelArg(kernel, 1, sizeof(cl_int2), (cl_int[]){10, digit}));
        OK(clEnqueueTask(icd.queue, kernel, 1, &gate, NULL));
    }
    OK(clReleaseKernel(kernel));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    icd_read(buffer, sizeof value, &value);
    cr_assert_eq(value, 123);
    OK(clReleaseEvent(gate));
    OK(clReleaseMemObject(buffer));
}

Test(icd_programs, arguments_are_described)
{
    cl_kernel kernel =
        icd_kernel("kernel void k(constant unsigned int *restrict in) {}", "-cl-kernel-arg-info");
    char text[16];
    cl_kernel_arg_type_qualifier qualifier;
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    cr_assert_str_eq(text, "uint*");
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier,
                          NULL));
    cr_assert_eq(qualifier, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    EXPECT(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 2, text, NULL), CL_INVALID_VALUE);
    OK(clReleaseKernel(kernel));
}

Test(icd_programs, wrong_ranges_are_refused_and_an_empty_one_does_nothing)
{
    cl_kernel kernel =
        icd_kernel("kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k() {}", NULL);
    static const struct {
        size_t offset, global, local;
        cl_int code;
    } cases[] = {
        {0, 0, 4, CL_SUCCESS},
        {0, 8, 2, CL_INVALID_WORK_GROUP_SIZE},
        {0, 6, 4, CL_INVALID_WORK_GROUP_SIZE},
        {SIZE_MAX, 4, 4, CL_INVALID_GLOBAL_OFFSET},
    };
    for (size_t i = 0; i < TWIN_COUNT(cases); i++) {
        EXPECT(clEnqueueNDRangeKernel(icd.queue, kernel, 1, &cases[i].offset, &cases[i].global,
                                      &cases[i].local, 0, NULL, NULL),
               cases[i].code);
    }
    OK(clReleaseKernel(kernel));
}

Test(icd_programs, printf_reaches_standard_output)
{
    cr_redirect_stdout();
    icd_answer(icd_kernel(
        "kernel void k(global int *o) { printf(\"%d %v2hld\\n\", *o, (int2)(1, 2)); }", NULL));
    cr_assert_stdout_eq_str("-1 1,2\n");
}
