/* Buffers and images as .npy files. */
#include "core/image.h"
#include "diffcheck/case/npy.h"
#include "diffcheck/case/trial.h"

/* The last axis is a vector's components, a texel's channels or a struct's bytes. */
static void add_array(twin_text *out, const twin_arg *arg, const twin_layout *element,
                      const char *bytes)
{
    twin_scalar type = element->kind > TWIN_LAYOUT_VECTOR ? TWIN_SCALAR_UCHAR : element->scalar;
    uint64_t axes[4];
    unsigned count = 0;
    uint64_t elements = arg->size / element->size;
    if (arg->kind == TWIN_PARAM_IMAGE) {
        twin_image_layout image = arg->image;
        uint64_t *sizes[3];
        for (unsigned axis = twin_image_axes(&image, sizes); axis-- > 0;) {
            axes[count++] = *sizes[axis];
        }
    } else {
        axes[count++] = elements;
    }
    if (element->kind != TWIN_LAYOUT_SCALAR) {
        axes[count++] = element->size / twin_scalars[type].size;
    }
    twin_npy_header(out, type, axes, count);
    twin_text_append(out, bytes, elements * element->size);
}

twin_status twin_trial_save(const twin_trial *trial, const twin_outcome *outcome,
                            const twin_files *files, const char *prefix)
{
    const twin_launch *launch = &trial->binding.launch;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < launch->call.arg_count && status == TWIN_OK; i++) {
        const twin_arg *arg = &launch->call.args[i];
        if (outcome->step != TWIN_STEP_DONE || arg->memory == TWIN_NO_MEMORY) {
            continue;
        }
        twin_text path = {0};
        twin_text file = {0};
        twin_text_format(&path, "%s.%s.npy", prefix, trial->signature->params[i].name);
        add_array(&file, arg, trial->binding.args[i].layout,
                  (const char *)twin_outcome_bytes(outcome, launch, arg->memory) + arg->offset);
        status = path.failed || file.failed ? twin_fail_memory()
                                            : twin_output_write(files, TWIN_OUTPUT_TRACKED,
                                                                path.data, file.data, file.length);
        twin_text_release(&path);
        twin_text_release(&file);
    }
    return status;
}
