/* Follows programs from their source or binaries through compiling and linking. */
#include "api/layer/hooks/layer.h"
#include "api/layer/recipe.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

/* Forgets the builds that came after `kept`. */
static void undo_builds(twin_program_record *self, const twin_build *kept)
{
    while (self->builds != kept) {
        twin_build *build = self->builds;
        self->builds = build->next;
        twin_text_release(&build->recipe);
        free(build);
    }
}

static void dispose(twin_record *record)
{
    twin_program_record *self = (twin_program_record *)record;
    undo_builds(self, NULL);
    twin_text_release(&self->text);
}

/* NULL if the handle is NULL or memory runs out. */
static twin_program_record *add_program(cl_program handle)
{
    twin_program_record *self = handle ? calloc(1, sizeof *self) : NULL;
    if (self) {
        self->record = (twin_record){handle, TWIN_RECORD_PROGRAM, .dispose = dispose};
        twin_record_add(&self->record);
    }
    return self;
}

static void add_build(twin_program_record *self, cl_device_id device, const twin_text *recipe)
{
    twin_build *build = self ? calloc(1, sizeof *build) : NULL;
    if (build) {
        twin_text_append(&build->recipe, recipe->data, recipe->failed ? 0 : recipe->length);
        build->key = twin_cache_key_of(recipe->data, recipe->length);
        build->device = device;
        build->next = self->builds;
        self->builds = build;
    }
}

twin_build *twin_program_build_for(const twin_program_record *program, cl_device_id device)
{
    twin_build *latest = program ? program->builds : NULL;
    for (twin_build *build = latest; device && build; build = build->next) {
        if (!build->device || build->device == device) {
            return build;
        }
    }
    /* A sub-device runs what was built for its parent. */
    return latest;
}

static cl_program CL_API_CALL create_from_source(cl_context context, cl_uint count,
                                                 const char **strings, const size_t *lengths,
                                                 cl_int *code)
{
    cl_program handle =
        twin_layer.below->clCreateProgramWithSource(context, count, strings, lengths, code);
    twin_binaries_note_source();
    twin_program_record *self = add_program(handle);
    for (cl_uint i = 0; self && i < count; i++) {
        /* Programs count the final NUL in a length, and drivers stop there. */
        size_t most = lengths && lengths[i] ? lengths[i] : SIZE_MAX;
        twin_text_append(&self->text, strings[i],
                         most == SIZE_MAX ? strlen(strings[i]) : strnlen(strings[i], most));
        self->has_text = true;
    }
    return handle;
}

static cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *code)
{
    if (twin_binaries_refuse(count, lengths, binaries)) {
        for (cl_uint i = 0; statuses && i < count; i++) {
            statuses[i] = CL_INVALID_BINARY;
        }
        if (code) {
            *code = CL_INVALID_BINARY;
        }
        return NULL;
    }
    cl_program handle = twin_layer.below->clCreateProgramWithBinary(
        context, count, devices, lengths, binaries, statuses, code);
    twin_program_record *self = add_program(handle);
    for (cl_uint i = 0; self && i < count; i++) {
        twin_text recipe = {0};
        twin_binary_recall(&recipe, binaries[i], lengths[i]);
        add_build(self, devices[i], &recipe);
        twin_text_release(&recipe);
    }
    return handle;
}

/* A compile or build that is under way. Its recipe is recorded first, as a callback may use it. */
typedef struct attempt {
    twin_program_record *program; /* NULL where there is nothing to record */
    const twin_build *earlier;
} attempt;

static attempt begin_attempt(cl_program handle)
{
    twin_program_record *program = twin_record_hold(handle, TWIN_RECORD_PROGRAM);
    if (!program || !program->has_text || program->kernel_count) {
        twin_record_drop(program);
        return (attempt){0};
    }
    return (attempt){program, program->builds};
}

static void record_builds(twin_program_record *program, cl_uint count, const cl_device_id *devices,
                          twin_text *recipe)
{
    for (cl_uint i = 0; i < (devices ? count : 1); i++) {
        add_build(program, devices ? devices[i] : NULL, recipe);
    }
    twin_text_release(recipe);
}

static cl_int end_attempt(const attempt *self, cl_int code)
{
    if (self->program && code != CL_SUCCESS) {
        undo_builds(self->program, self->earlier);
    }
    twin_record_drop(self->program);
    return code;
}

static cl_int CL_API_CALL build_program(cl_program handle, cl_uint count,
                                        const cl_device_id *devices, const char *options,
                                        build_callback notify, void *data)
{
    attempt self = begin_attempt(handle);
    if (self.program) {
        twin_text recipe = {0};
        twin_recipe_add_unit(&recipe, &self.program->text, options, NULL, 0);
        record_builds(self.program, count, devices, &recipe);
    }
    cl_int code = twin_layer.below->clBuildProgram(handle, count, devices, options, notify, data);
    return end_attempt(&self, code);
}

static void write_compiled(twin_text *recipe, const twin_program_record *program,
                           const char *options, cl_uint count, const cl_program *headers,
                           const char **names)
{
    twin_source_file *files = calloc(count + 1, sizeof *files);
    size_t known = 0;
    for (cl_uint i = 0; files && headers && names && i < count; i++) {
        twin_program_record *header = twin_record_hold(headers[i], TWIN_RECORD_PROGRAM);
        if (header && names[i]) {
            files[known++] =
                (twin_source_file){names[i], twin_text_string(&header->text), header->text.length};
        }
        twin_record_drop(header);
    }
    twin_recipe_add_unit(recipe, &program->text, options, files, known);
    free(files);
}

static cl_int CL_API_CALL compile_program(cl_program handle, cl_uint count,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint header_count, const cl_program *headers,
                                          const char **names, build_callback notify, void *data)
{
    attempt self = begin_attempt(handle);
    if (self.program) {
        twin_text recipe = {0};
        write_compiled(&recipe, self.program, options, header_count, headers, names);
        record_builds(self.program, count, devices, &recipe);
    }
    cl_int code = twin_layer.below->clCompileProgram(handle, count, devices, options, header_count,
                                                     headers, names, notify, data);
    return end_attempt(&self, code);
}

/* Appends the inputs' recipes. */
static void write_linked(twin_text *recipe, cl_device_id device, cl_uint count,
                         const cl_program *inputs, const char *options)
{
    for (cl_uint i = 0; inputs && i < count; i++) {
        twin_program_record *input = twin_record_hold(inputs[i], TWIN_RECORD_PROGRAM);
        const twin_build *build = twin_program_build_for(input, device);
        if (build && build->recipe.length) {
            twin_text_append(recipe, build->recipe.data, build->recipe.length);
        } else {
            recipe->failed = true;
        }
        twin_record_drop(input);
    }
    twin_recipe_add_link_options(recipe, options);
}

/* A callback would get the new program before the layer had heard of it, so the link is waited for,
 * as OpenCL allows. */
static cl_program CL_API_CALL link_program(cl_context context, cl_uint count,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint input_count, const cl_program *inputs,
                                           build_callback notify, void *data, cl_int *code_out)
{
    cl_int code = CL_SUCCESS;
    cl_program handle = twin_layer.below->clLinkProgram(
        context, count, devices, options, input_count, inputs, NULL, notify ? NULL : data, &code);
    twin_program_record *program = add_program(handle);
    for (cl_uint i = 0; code == CL_SUCCESS && i < (devices ? count : 1); i++) {
        twin_text recipe = {0};
        write_linked(&recipe, devices ? devices[i] : NULL, input_count, inputs, options);
        record_builds(program, 1, devices ? devices + i : NULL, &recipe);
    }
    if (handle && notify) {
        notify(handle, data);
    }
    if (code_out) {
        *code_out = code;
    }
    return handle;
}

/* The program may keep these binaries for a later run, which will then need their source. */
static void remember_binaries(cl_program handle, unsigned char *const *binaries, size_t count)
{
    const cl_icd_dispatch *below = twin_layer.below;
    twin_program_record *program = twin_record_hold(handle, TWIN_RECORD_PROGRAM);
    size_t *sizes = calloc(count + 1, sizeof *sizes);
    cl_device_id *devices = calloc(count + 1, sizeof *devices);
    bool known = sizes && devices &&
                 below->clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes,
                                         sizes, NULL) == CL_SUCCESS &&
                 below->clGetProgramInfo(handle, CL_PROGRAM_DEVICES, count * sizeof *devices,
                                         (void *)devices, NULL) == CL_SUCCESS;
    for (size_t i = 0; known && i < count; i++) {
        const twin_build *build = twin_program_build_for(program, devices[i]);
        if (sizes[i] && binaries[i] && build && build->recipe.length) {
            twin_binary_remember(&build->recipe, binaries[i], sizes[i]);
        }
    }
    free((void *)devices);
    free(sizes);
    twin_record_drop(program);
}

static cl_int CL_API_CALL get_program_info(cl_program handle, cl_program_info name, size_t size,
                                           void *value, size_t *size_ret)
{
    cl_int code = twin_layer.below->clGetProgramInfo(handle, name, size, value, size_ret);
    if (code == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value) {
        remember_binaries(handle, value, size / sizeof(unsigned char *));
    }
    return code;
}

void twin_layer_hook_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
    table->clGetProgramInfo = get_program_info;
}
