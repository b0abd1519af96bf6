/* Opens the ICD loader, and names OpenCL's error codes. */
#include "opencl/loader.h"

#include "core/os/library.h"
#include "core/os/machine.h"

#include <pthread.h>
#include <stdbool.h>

static twin_cl functions;
static bool loaded;

static bool load_from(const char *path)
{
    twin_library *library;
    if (!path || twin_library_open(&library, path) != TWIN_OK) {
        return false;
    }
    bool is_whole = true;
#define LOAD(name)                                                                                 \
    functions.name = (__typeof__(functions.name))twin_library_function(library, "cl" #name);       \
    is_whole &= functions.name != NULL;
    TWIN_CL_FUNCTIONS(LOAD)
#undef LOAD
    return is_whole;
}

static void load(void)
{
    loaded = load_from(twin_environment_get(TWIN_LOADER_VARIABLE)) || load_from("libOpenCL.so.1");
}

const twin_cl *twin_cl_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded ? &functions : NULL;
}

static const char *code_name(cl_int code)
{
#define NAMED(code) [-(code)] = #code
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAMED(CL_MEM_COPY_OVERLAP),
        NAMED(CL_IMAGE_FORMAT_MISMATCH),
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_COMPILE_PROGRAM_FAILURE),
        NAMED(CL_LINKER_NOT_AVAILABLE),
        NAMED(CL_LINK_PROGRAM_FAILURE),
        NAMED(CL_DEVICE_PARTITION_FAILED),
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE_TYPE),
        NAMED(CL_INVALID_PLATFORM),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        NAMED(CL_INVALID_IMAGE_SIZE),
        NAMED(CL_INVALID_SAMPLER),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_KERNEL_DEFINITION),
        NAMED(CL_INVALID_KERNEL),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_DIMENSION),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_GLOBAL_OFFSET),
        NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_GL_OBJECT),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_MIP_LEVEL),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
        NAMED(CL_INVALID_PROPERTY),
        NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
        NAMED(CL_INVALID_COMPILER_OPTIONS),
        NAMED(CL_INVALID_LINKER_OPTIONS),
        NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
        NAMED(CL_INVALID_PIPE_SIZE),
        NAMED(CL_INVALID_DEVICE_QUEUE),
        NAMED(CL_INVALID_SPEC_ID),
        NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
    };
#undef NAMED
    bool known = code < 0 && code > -(cl_int)TWIN_COUNT(names) && names[-code];
    return known ? names[-code] : "a vendor's error";
}

static twin_status code_status(cl_int code)
{
    switch (code) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_COMPILER_OPTIONS:
        return TWIN_ERR_BUILD;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
        return TWIN_ERR_MEMORY;
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
    case CL_INVALID_IMAGE_SIZE:
    case CL_LINKER_NOT_AVAILABLE:
        return TWIN_ERR_UNSUPPORTED;
    default:
        return TWIN_ERR_DEVICE;
    }
}

twin_status twin_cl_check(const char *call, cl_int code)
{
    if (code == CL_SUCCESS) {
        return TWIN_OK;
    }
    return twin_fail(code_status(code), "%s failed with %s (%d)", call, code_name(code), code);
}
