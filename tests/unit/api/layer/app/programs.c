/* Scenes about programs and kernels. */
#include "tests/unit/api/layer/app/app.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNEL(name)                                                                               \
    "kernel void " name "(global int *out, global const int *in, int step)\n"                      \
    "{ out[get_global_id(0)] = in[get_global_id(0)] + scaled(step); }\n"

/* Expects the program's one kernel to add 3 times the step, and releases the program. */
static void use(app *self, cl_program program)
{
    cl_kernel kernel = NULL;
    CALL(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    CALL(clReleaseProgram(program));
    cl_mem values = app_buffer(self, 0, ITEMS);
    app_launch(self->queue, kernel, values, values, 2, NULL, NULL);
    app_expect_series(self, values, 0, 6);
    CALL(clReleaseMemObject(values));
    CALL(clReleaseKernel(kernel));
}

void scene_linked(app *self)
{
    cl_program header = app_source(self, "int scaled(int x);\n");
    cl_program units[] = {app_source(self, "#include \"scaled.h\"\n" KERNEL("linked")),
                          app_source(self, "int scaled(int x) { return FACTOR * x; }\n")};
    CALL(clCompileProgram(units[0], 0, NULL, NULL, 1, &header, (const char *[]){"scaled.h"}, NULL,
                          NULL));
    CALL(clCompileProgram(units[1], 0, NULL, "-DFACTOR=3", 0, NULL, NULL, NULL, NULL));
    cl_program whole = clLinkProgram(self->context, 0, NULL, NULL, 2, units, NULL, NULL, NULL);
    EXPECT(whole);
    use(self, whole);
    CALL(clReleaseProgram(header));
    CALL(clReleaseProgram(units[0]));
    CALL(clReleaseProgram(units[1]));
}

/* Its header is gone by the time it is launched. */
static cl_program build_with_header(const app *self)
{
    mkdir("headers", 0777);
    FILE *file = fopen("headers/scaled.h", "w");
    EXPECT(file && fputs("#define scaled(x) (3 * (x))\n", file) >= 0 && fclose(file) == 0);
    cl_program program = app_source(self, "#include <scaled.h>\n" KERNEL("included"));
    CALL(clBuildProgram(program, 0, NULL, "-I headers", NULL, NULL));
    return program;
}

static void remove_header(void)
{
    unlink("headers/scaled.h");
    rmdir("headers");
}

void scene_included(app *self)
{
    cl_program program = build_with_header(self);
    remove_header();
    use(self, program);
}

static unsigned char binary[4 << 20];

/* NULL if the file is missing or its binary is refused. */
static cl_program load_binary(const app *self)
{
    FILE *file = fopen("cached.bin", "rb");
    size_t size = file ? fread(binary, 1, sizeof binary, file) : 0;
    if (!file || fclose(file) != 0) {
        return NULL;
    }
    return clCreateProgramWithBinary(self->context, 1, &self->device, &size,
                                     (const unsigned char *[]){binary}, NULL, NULL);
}

/* Needs the file that scene_cached() leaves. Like hashcat, it first makes many buffers, which is
 * enough to start a checker. */
void scene_only_binary(app *self)
{
    for (int i = 0; i < 1000; i++) {
        CALL(clReleaseMemObject(clCreateBuffer(self->context, 0, BYTES, NULL, NULL)));
    }
    cl_program program = load_binary(self);
    EXPECT(program);
    CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    use(self, program);
}

/* Keeps the binary in a file, and builds from source only if that is missing or refused. */
void scene_cached(app *self)
{
    cl_program program = load_binary(self);
    if (program) {
        CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        puts("from the binary");
    } else {
        size_t size = 0;
        program = build_with_header(self);
        CALL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        EXPECT(size <= sizeof binary);
        CALL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *),
                              (void *)(unsigned char *[]){binary}, NULL));
        FILE *file = fopen("cached.bin", "wb");
        EXPECT(file && fwrite(binary, 1, size, file) == size && fclose(file) == 0);
        remove_header();
    }
    use(self, program);
}

/* A clone has its arguments from the original, and runs as a task. 2 launches. */
void scene_clones(app *self)
{
    cl_mem values = app_buffer(self, 0, ITEMS);
    app_launch(self->queue, self->bump, values, values, 4, NULL, NULL);
    cl_kernel clone = clCloneKernel(self->bump, NULL);
    CALL(clSetKernelArg(self->bump, 2, sizeof(cl_int), &(cl_int){1000}));
    CALL(clEnqueueTask(self->queue, clone, 0, NULL, NULL));
    cl_int first[2];
    CALL(clEnqueueReadBuffer(self->queue, values, CL_TRUE, 0, sizeof first, first, 0, NULL, NULL));
    EXPECT(first[0] == 8 && first[1] == 5);
    CALL(clReleaseKernel(clone));
    CALL(clReleaseMemObject(values));
}
