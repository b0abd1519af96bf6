/* PoCL, with sharing with OpenGL simulated as far as making a context goes: it takes the property
 * CL_GL_CONTEXT_KHR, and ignores it. */
#include <CL/cl_icd.h>
#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

static cl_api_clCreateContext create_plain_context;

static cl_context CL_API_CALL create_context(
    const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
    void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data, cl_int *code)
{
    if (properties && properties[0] == CL_GL_CONTEXT_KHR) {
        properties += 2;
    }
    return create_plain_context(properties, count, devices, notify, data, code);
}

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    void *pocl = dlopen("libpocl.so.2", RTLD_NOW);
    void *(*find)(const char *) = dlsym(pocl, "clGetExtensionFunctionAddress");
    cl_platform_id platform = NULL;
    ((clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    if (!create_plain_context) {
        create_plain_context = table->clCreateContext;
        table->clCreateContext = create_context;
    }
    return find(func_name);
}
