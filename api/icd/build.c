/* Building, compiling and linking programs. This runs the front end only: a kernel becomes machine
 * code when it is first launched. */
#include "api/icd/binary.h"
#include "api/icd/guard/guard.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

/* The error codes of clBuildProgram, clCompileProgram or clLinkProgram. */
typedef struct failure_codes {
    cl_int options, source;
} failure_codes;

static const failure_codes building = {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE};
static const failure_codes compiling = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE};
static const failure_codes linking = {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE};

/* A program's own source as a unit. It points into itself, so it stays where it was made. */
typedef struct source_unit {
    twin_source_unit unit;
    twin_source_file file;
    twin_text options;
} source_unit;

static twin_status source_unit_make(source_unit *out, cl_program program)
{
    *out = (source_unit){
        .file = {"<source>", twin_text_string(&program->source), program->source.length}};
    twin_text_format(&out->options, "%s %s", twin_text_string(&program->options),
                     twin_icd_current_settings()->extra_options);
    out->unit = (twin_source_unit){&out->file, 1, .options = twin_text_string(&out->options)};
    return twin_text_status(&out->options);
}

static twin_status compile_source(cl_program program, const twin_source_file *headers,
                                  size_t header_count, twin_text *log)
{
    source_unit own;
    twin_text preprocessed = {0};
    twin_status status = source_unit_make(&own, program);
    own.unit.headers = headers;
    own.unit.header_count = header_count;
    if (status == TWIN_OK) {
        status = twin_unit_check(&own.unit, program->target, &preprocessed, log);
    }
    /* The twin stands in for a source that needs what the real device lacks. */
    cl_context context = program->object.context;
    if (status == TWIN_ERR_SOURCE && context->guard) {
        twin_text_release(&preprocessed);
        status = twin_unit_check(&own.unit, &context->backend->profile, &preprocessed, NULL);
    }
    /* A real device gets the user's text unchanged wherever that is whole. */
    if (status == TWIN_OK && context->guard && !strstr(own.file.text, "include")) {
        twin_icd_units_add_source(&program->units, own.unit.options, own.file.text);
    } else if (status == TWIN_OK) {
        twin_icd_units_add(&program->units, own.unit.options, &preprocessed);
    }
    status = status == TWIN_OK ? twin_text_status(&program->units) : status;
    twin_text_release(&preprocessed);
    twin_text_release(&own.options);
    return status;
}

twin_status twin_icd_program_ensure_units(cl_program program)
{
    return program->units.length ? TWIN_OK : compile_source(program, NULL, 0, NULL);
}

/* `flag` ends in a space. */
static bool has_flag(const char *options, const char *flag)
{
    twin_text flags = {0};
    twin_options_after_preprocessing(&flags, options);
    bool found = strstr(twin_text_string(&flags), flag) != NULL;
    twin_text_release(&flags);
    return found;
}

static twin_status build_on_twin(cl_program program, const twin_source *source)
{
    twin_backend *backend = program->object.context->backend;
    twin_status status =
        backend->ops->program_build(backend, &program->built, source, &program->log);
    if (status != TWIN_OK) {
        program->built = NULL;
        return status;
    }
    program->module = twin_emu_program_module(program->built);
    program->limits = program->target;
    return TWIN_OK;
}

static twin_status list_kernels(cl_program program)
{
    const size_t count = twin_module_kernel_count(program->module);
    program->entries = TWIN_NEW_ARRAY(&program->arena, twin_icd_entry, count);
    for (size_t i = 0; program->entries && i < count; i++) {
        const twin_icd_entry entry = {.signature = twin_module_signature(program->module, i),
                                      .facts = twin_module_facts(program->module, i)};
        if (entry.facts->unsupported && !program->runs_untranslated) {
            twin_text_format(&program->log, "warning: kernel `%s` cannot be created: %s\n",
                             entry.signature->name, entry.facts->unsupported);
        } else {
            program->entries[program->entry_count++] = entry;
        }
    }
    return program->entries ? TWIN_OK : twin_fail_memory();
}

static twin_status make_executable(cl_program program, const twin_source *source)
{
    twin_status status = program->object.context->guard ? twin_guard_program_build(program, source)
                                                        : build_on_twin(program, source);
    if (status != TWIN_OK) {
        return status;
    }
    program->has_arg_info = has_flag(twin_text_string(&program->options), "-cl-kernel-arg-info ");
    for (size_t i = 0; i < source->unit_count; i++) {
        program->has_arg_info |= has_flag(source->units[i].options, "-cl-kernel-arg-info ");
    }
    return list_kernels(program);
}

/* For a source or options that the twin has refused with `status`, and a real driver may take. */
static twin_status build_unguarded(cl_program program, const twin_source *source,
                                   twin_status status)
{
    twin_text refusal = {0};
    twin_text_add(&refusal, twin_last_error());
    status = twin_unguarded_accepts(program->object.context->device, source)
                 ? twin_unguarded_build(program)
                 : twin_fail(status, "%s", twin_text_string(&refusal));
    twin_text_release(&refusal);
    return status;
}

static twin_status build_source(cl_program program)
{
    source_unit own;
    twin_status status = source_unit_make(&own, program);
    const twin_source source = {&own.unit, 1};
    status = status == TWIN_OK ? make_executable(program, &source) : status;
    if (status == TWIN_ERR_SOURCE || status == TWIN_ERR_ARGUMENT) {
        status = build_unguarded(program, &source, status);
    }
    /* The binary can wait until it is asked for, unless it needs files that may change by then. */
    if (status == TWIN_OK && program->module && strstr(own.file.text, "include")) {
        status = twin_icd_program_ensure_units(program);
    }
    twin_text_release(&own.options);
    return status;
}

static twin_status build_units(cl_program program)
{
    twin_arena arena = {0};
    twin_source source;
    twin_status status = twin_icd_units_read(&source, &arena, &program->units);
    if (status == TWIN_OK) {
        status = make_executable(program, &source);
    }
    twin_arena_release(&arena);
    return status;
}

bool twin_icd_program_is_executable(cl_program program)
{
    if (!program->limits && program->status == CL_BUILD_NONE &&
        program->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        return build_units(program) == TWIN_OK;
    }
    return program->limits != NULL;
}

/* Options given to a binary or to the linker only permit things, so checking them is enough. */
static twin_status check_options(cl_program program)
{
    const char *options = twin_text_string(&program->options);
    const twin_source_file nothing = {"<options>", "", 0};
    const twin_source_unit unit = {.files = &nothing, .file_count = 1, .options = options};
    return *options ? twin_unit_check(&unit, program->target, NULL, NULL) : TWIN_OK;
}

/* Locks the program and forgets its last build, unless it cannot be built now. */
static cl_int begin_build(cl_program program, const char *options)
{
    pthread_mutex_lock(&program->lock);
    if (program->kernel_count > 0) {
        pthread_mutex_unlock(&program->lock);
        return CL_INVALID_OPERATION;
    }
    twin_icd_program_discard_build(program);
    if (program->origin == TWIN_ICD_FROM_SOURCE) {
        twin_text_release(&program->units);
        program->binary_type = CL_PROGRAM_BINARY_TYPE_NONE;
    }
    twin_text_add(&program->options, options ? options : "");
    return CL_SUCCESS;
}

/* Records the outcome of the build, and unlocks the program. */
static cl_int end_build(cl_program program, twin_status status, cl_program_binary_type type,
                        const failure_codes *codes)
{
    program->status = status == TWIN_OK ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (status == TWIN_OK) {
        program->binary_type = type;
    } else if (program->log.length == 0) {
        twin_text_format(&program->log, "error: %s\n", twin_last_error());
    }
    pthread_mutex_unlock(&program->lock);
    const cl_int failure = status == TWIN_ERR_MEMORY     ? CL_OUT_OF_HOST_MEMORY
                           : status == TWIN_ERR_ARGUMENT ? codes->options
                                                         : codes->source;
    return status == TWIN_OK ? CL_SUCCESS : twin_icd_report(program->object.context, failure);
}

static cl_int check_call(cl_context context, cl_uint device_count, const cl_device_id *devices,
                         build_callback notify, const void *user_data)
{
    return user_data && !notify ? CL_INVALID_VALUE
                                : twin_icd_check_devices(context, device_count, devices);
}

static twin_status build(cl_program program)
{
    if (program->origin == TWIN_ICD_FROM_SOURCE) {
        return build_source(program);
    }
    if (program->origin == TWIN_ICD_FROM_FOREIGN) {
        return twin_unguarded_build(program);
    }
    twin_status status = check_options(program);
    return status == TWIN_OK ? build_units(program) : status;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, build_callback pfn_notify, void *user_data)
{
    if (!twin_icd_is(program, TWIN_ICD_PROGRAM)) {
        return CL_INVALID_PROGRAM;
    }
    cl_int code =
        check_call(program->object.context, num_devices, device_list, pfn_notify, user_data);
    if (code == CL_SUCCESS) {
        code = program->origin == TWIN_ICD_FROM_LINKING ? CL_INVALID_OPERATION
                                                        : begin_build(program, options);
    }
    if (code != CL_SUCCESS) {
        return code;
    }
    code = end_build(program, build(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE, &building);
    if (pfn_notify) {
        pfn_notify(program, user_data);
    }
    return code;
}

static cl_int check_headers(cl_uint count, const cl_program *headers, const char **names)
{
    if ((count == 0) != (headers == NULL) || (count == 0) != (names == NULL)) {
        return CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (!twin_icd_is(headers[i], TWIN_ICD_PROGRAM)) {
            return CL_INVALID_PROGRAM;
        }
        if (!names[i]) {
            return CL_INVALID_VALUE;
        }
    }
    return CL_SUCCESS;
}

static twin_status compile(cl_program program, cl_uint count, const cl_program *headers,
                           const char **names)
{
    twin_source_file *files = calloc((size_t)count + 1, sizeof *files);
    if (!files) {
        return twin_fail_memory();
    }
    for (cl_uint i = 0; i < count; i++) {
        const twin_text *text = &headers[i]->source;
        files[i] = (twin_source_file){names[i], twin_text_string(text), text->length};
    }
    twin_status status = compile_source(program, files, count, &program->log);
    free(files);
    return status;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers,
                        const cl_program *input_headers, const char **header_include_names,
                        build_callback pfn_notify, void *user_data)
{
    if (!twin_icd_is(program, TWIN_ICD_PROGRAM)) {
        return CL_INVALID_PROGRAM;
    }
    cl_int code =
        check_call(program->object.context, num_devices, device_list, pfn_notify, user_data);
    if (code == CL_SUCCESS) {
        code = check_headers(num_input_headers, input_headers, header_include_names);
    }
    if (code == CL_SUCCESS) {
        code = program->origin == TWIN_ICD_FROM_SOURCE ? begin_build(program, options)
                                                       : CL_INVALID_OPERATION;
    }
    if (code != CL_SUCCESS) {
        return code;
    }
    twin_status status = compile(program, num_input_headers, input_headers, header_include_names);
    code = end_build(program, status, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, &compiling);
    if (pfn_notify) {
        pfn_notify(program, user_data);
    }
    return code;
}

static cl_int add_input(cl_program linked, cl_program input)
{
    if (!twin_icd_is(input, TWIN_ICD_PROGRAM)) {
        return CL_INVALID_PROGRAM;
    }
    pthread_mutex_lock(&input->lock);
    bool is_linkable = input->binary_type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                       input->binary_type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
    if (is_linkable) {
        twin_text_append(&linked->units, input->units.data, input->units.length);
    }
    pthread_mutex_unlock(&input->lock);
    return is_linkable ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static twin_status read_link_options(cl_program program, bool *makes_library)
{
    const char *options = twin_text_string(&program->options);
    twin_status status = check_options(program);
    if (status != TWIN_OK) {
        return status;
    }
    *makes_library = has_flag(options, "-create-library ");
    if (!*makes_library && has_flag(options, "-enable-link-options ")) {
        return twin_fail(TWIN_ERR_ARGUMENT, "-enable-link-options needs -create-library");
    }
    return TWIN_OK;
}

static cl_int link_inputs(cl_program program, const char *options, cl_uint count,
                          const cl_program *inputs)
{
    cl_int code = count && inputs ? CL_SUCCESS : CL_INVALID_VALUE;
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++) {
        code = add_input(program, inputs[i]);
    }
    if (code == CL_SUCCESS) {
        code = begin_build(program, options);
    }
    if (code != CL_SUCCESS) {
        return code;
    }
    bool makes_library = false;
    twin_status status = read_link_options(program, &makes_library);
    if (status == TWIN_OK) {
        status = makes_library ? twin_text_status(&program->units) : build_units(program);
    }
    return end_build(program, status,
                     makes_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                   : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                     &linking);
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs,
                         const cl_program *input_programs, build_callback pfn_notify,
                         void *user_data, cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    cl_int code = check_call(context, num_devices, device_list, pfn_notify, user_data);
    if (code != CL_SUCCESS) {
        return twin_icd_created(NULL, code, errcode_ret);
    }
    cl_program program = twin_icd_program_create(context, TWIN_ICD_FROM_LINKING);
    code = program ? link_inputs(program, options, num_input_programs, input_programs)
                   : CL_OUT_OF_HOST_MEMORY;
    if (code != CL_SUCCESS && code != CL_LINK_PROGRAM_FAILURE) {
        return twin_icd_created(program, code, errcode_ret);
    }
    /* A link that began gives a program even if it failed: that is where its log is. */
    if (errcode_ret) {
        *errcode_ret = code;
    }
    if (pfn_notify) {
        pfn_notify(program, user_data);
    }
    return program;
}
