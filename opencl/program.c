/* Programs and kernels on a real device. */
#include "opencl/driver.h"

#include "core/file.h"
#include "core/option.h"
#include "core/os/alias.h"

#include <stdlib.h>
#include <string.h>

typedef struct made_kernel {
    struct made_kernel *next;
    cl_kernel kernel;
    char name[];
} made_kernel;

typedef struct built_program {
    cl_program program;
    made_kernel *kernels;
} built_program;

/* What compiling one unit needs for as long as it takes. */
typedef struct unit_build {
    twin_arena arena;
    twin_text options;
    twin_folder_alias *aliases;
    size_t alias_count;
    cl_program *headers;
    const char **header_names;
    cl_uint header_count;
} unit_build;

static twin_status program_create(const twin_cl_device *device, twin_arena *arena,
                                  const twin_source_file *files, size_t count, cl_program *out)
{
    const char **texts = TWIN_NEW_ARRAY(arena, const char *, count);
    size_t *lengths = TWIN_NEW_ARRAY(arena, size_t, count);
    if (!texts || !lengths) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < count; i++) {
        const size_t mark = twin_byte_order_mark(files[i].text, files[i].length);
        /* To OpenCL, a length of 0 means that the text ends in a NUL. */
        lengths[i] = files[i].length - mark;
        texts[i] = lengths[i] ? files[i].text + mark : "\n";
    }
    cl_int code;
    *out =
        device->cl->CreateProgramWithSource(device->context, (cl_uint)count, texts, lengths, &code);
    return twin_cl_check("clCreateProgramWithSource", code);
}

static void program_release(const twin_cl_device *device, cl_program program)
{
    if (program) {
        device->cl->ReleaseProgram(program);
    }
}

void twin_cl_build_log(const twin_cl *cl, cl_program program, cl_device_id id, twin_text *log)
{
    size_t size = 0;
    if (!log || !program ||
        cl->GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size)) {
        return;
    }
    char *text = calloc(size + 1, 1);
    if (text && !cl->GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, text, NULL) &&
        text[strspn(text, " \n")]) {
        twin_text_add(log, text);
    }
    free(text);
}

/* Drivers disagree on how to quote a path, so an awkward one goes by another name. */
static twin_status folder_write(void *context, const char *folder, twin_text *out)
{
    unit_build *build = context;
    if (strpbrk(folder, " \t\r\n\"'\\") && twin_folder_exists(folder)) {
        twin_folder_alias *aliases =
            twin_arena_grow(&build->arena, build->aliases, build->alias_count, sizeof *aliases);
        if (!aliases) {
            return twin_fail_memory();
        }
        build->aliases = aliases;
        twin_status status = twin_folder_alias_create(&aliases[build->alias_count], folder);
        if (status != TWIN_OK) {
            return status;
        }
        folder = aliases[build->alias_count++].path;
    }
    twin_option_write(out, folder);
    return TWIN_OK;
}

/* A driver gets text and no path, so it has to be told where the file is. */
static twin_status options_add_folder(unit_build *build, const twin_source_file *file)
{
    const char *folder = twin_path_folder(&build->arena, file->name);
    if (!folder) {
        return twin_fail_memory();
    }
    if (!memmem(file->text, file->length, "include", strlen("include")) ||
        !twin_folder_exists(folder)) {
        return TWIN_OK;
    }
    twin_text_add(&build->options, "-I");
    twin_status status = folder_write(build, folder, &build->options);
    twin_text_add(&build->options, " ");
    return status;
}

static twin_status unit_prepare(const twin_cl_device *device, const twin_source_unit *unit,
                                unit_build *build)
{
    build->headers = TWIN_NEW_ARRAY(&build->arena, cl_program, unit->header_count + 1);
    build->header_names = TWIN_NEW_ARRAY(&build->arena, const char *, unit->header_count + 1);
    if (!build->headers || !build->header_names) {
        return twin_fail_memory();
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < unit->file_count && status == TWIN_OK; i++) {
        status = options_add_folder(build, &unit->files[i]);
    }
    for (size_t i = 0; i < unit->header_count && status == TWIN_OK; i++) {
        build->header_names[build->header_count++] = unit->headers[i].name;
        status = program_create(device, &build->arena, &unit->headers[i], 1, &build->headers[i]);
    }
    return status == TWIN_OK
               ? twin_option_rewrite_folders(&build->options, unit->options, folder_write, build)
               : status;
}

static void unit_release(const twin_cl_device *device, unit_build *build)
{
    for (size_t i = 0; i < build->alias_count; i++) {
        twin_folder_alias_release(&build->aliases[i]);
    }
    for (size_t i = 0; i < build->header_count; i++) {
        program_release(device, build->headers[i]);
    }
    twin_text_release(&build->options);
    twin_arena_release(&build->arena);
}

/* Builds the unit, or only compiles it. The caller releases *out, on failure too. */
static twin_status unit_compile(const twin_cl_device *device, const twin_source_unit *unit,
                                bool whole, cl_program *out, twin_text *log)
{
    unit_build build = {0};
    twin_status status = unit_prepare(device, unit, &build);
    if (status == TWIN_OK) {
        status = program_create(device, &build.arena, unit->files, unit->file_count, out);
    }
    if (status == TWIN_OK) {
        const char *options = twin_text_string(&build.options);
        cl_uint count = build.header_count;
        cl_int code =
            whole ? device->cl->BuildProgram(*out, 1, &device->id, options, NULL, NULL)
                  : device->cl->CompileProgram(*out, 1, &device->id, options, count,
                                               count ? build.headers : NULL,
                                               count ? build.header_names : NULL, NULL, NULL);
        twin_cl_build_log(device->cl, *out, device->id, log);
        status = twin_cl_check(whole ? "clBuildProgram" : "clCompileProgram", code);
    }
    unit_release(device, &build);
    return status;
}

static twin_status units_link(const twin_cl_device *device, const twin_source *source,
                              cl_program *out, twin_text *log)
{
    cl_program *objects = calloc(source->unit_count, sizeof(cl_program));
    if (!objects) {
        return twin_fail_memory();
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < source->unit_count && status == TWIN_OK; i++) {
        status = unit_compile(device, &source->units[i], false, &objects[i], log);
    }
    if (status == TWIN_OK) {
        cl_int code;
        *out = device->cl->LinkProgram(device->context, 1, &device->id, "",
                                       (cl_uint)source->unit_count, objects, NULL, NULL, &code);
        twin_cl_build_log(device->cl, *out, device->id, log);
        status = twin_cl_check("clLinkProgram", code);
    }
    for (size_t i = 0; i < source->unit_count; i++) {
        program_release(device, objects[i]);
    }
    free((void *)objects);
    return status;
}

twin_status twin_cl_program_build(twin_backend *backend, twin_backend_program **out,
                                  const twin_source *source, twin_text *log)
{
    const twin_cl_device *device = (twin_cl_device *)backend;
    *out = NULL;
    built_program *built = calloc(1, sizeof *built);
    if (!built) {
        return twin_fail_memory();
    }
    bool alone = source->unit_count == 1 && source->units[0].header_count == 0;
    twin_status status = alone ? unit_compile(device, source->units, true, &built->program, log)
                               : units_link(device, source, &built->program, log);
    if (status != TWIN_OK) {
        twin_cl_program_destroy(backend, (twin_backend_program *)built);
        return status;
    }
    *out = (twin_backend_program *)built;
    return TWIN_OK;
}

void twin_cl_program_destroy(twin_backend *backend, twin_backend_program *program)
{
    const twin_cl_device *device = (twin_cl_device *)backend;
    built_program *built = (built_program *)program;
    if (!built) {
        return;
    }
    while (built->kernels) {
        made_kernel *made = built->kernels;
        built->kernels = made->next;
        device->cl->ReleaseKernel(made->kernel);
        free(made);
    }
    program_release(device, built->program);
    free(built);
}

twin_status twin_cl_kernel_get(twin_cl_device *device, twin_backend_program *program,
                               const char *name, cl_kernel *out)
{
    built_program *built = (built_program *)program;
    for (const made_kernel *made = built->kernels; made; made = made->next) {
        if (strcmp(made->name, name) == 0) {
            *out = made->kernel;
            return TWIN_OK;
        }
    }
    made_kernel *made = malloc(sizeof *made + strlen(name) + 1);
    if (!made) {
        return twin_fail_memory();
    }
    cl_int code;
    *out = made->kernel = device->cl->CreateKernel(built->program, name, &code);
    if (code != CL_SUCCESS) {
        free(made);
        return twin_cl_check("clCreateKernel", code);
    }
    memcpy(made->name, name, strlen(name) + 1);
    made->next = built->kernels;
    built->kernels = made;
    return TWIN_OK;
}

twin_status twin_cl_kernel_limits(twin_backend *backend, twin_backend_program *program,
                                  const char *name, twin_kernel_limits *out)
{
    const twin_cl_device *device = (twin_cl_device *)backend;
    const twin_cl *cl = device->cl;

    /* A kernel of its own, since local arguments that have been set count as local memory. */
    cl_int code;
    cl_kernel kernel = cl->CreateKernel(((built_program *)program)->program, name, &code);
    if (code != CL_SUCCESS) {
        return twin_cl_check("clCreateKernel", code);
    }
    *out = (twin_kernel_limits){0};
    code = cl->GetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                      &out->max_group_size, NULL);
    if (code == CL_SUCCESS) {
        code = cl->GetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                          sizeof(cl_ulong), &out->local_bytes, NULL);
    }
    /* Only informative, and some drivers refuse it. */
    cl->GetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong),
                               &out->private_bytes, NULL);
    cl->ReleaseKernel(kernel);
    return twin_cl_check("clGetKernelWorkGroupInfo", code);
}
