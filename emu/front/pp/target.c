/* The macros that describe the target and the build options (OpenCL C 6.12, 6.2.1). */
#include "emu/front/pp/pp.h"

#include <string.h>

/* The date is fixed, so that one source always gives one twin. */
static const char constant_macros[] = "#define CL_VERSION_1_0 100\n"
                                      "#define CL_VERSION_1_1 110\n"
                                      "#define CL_VERSION_1_2 120\n"
                                      "#define CL_VERSION_2_0 200\n"
                                      "#define CL_VERSION_3_0 300\n"
                                      "#define __ENDIAN_LITTLE__ 1\n"
                                      "#define __STDC__ 1\n"
                                      "#define __STDC_VERSION__ 199901L\n"
                                      "#define __DATE__ \"Jan  1 1970\"\n"
                                      "#define __TIME__ \"00:00:00\"\n";

/* What OpenCL C 2.0 requires and 3.0 made optional. */
static const char features_of_2_0[] =
    "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
    "__opencl_c_atomic_scope_all_devices __opencl_c_atomic_scope_device __opencl_c_device_enqueue "
    "__opencl_c_generic_address_space __opencl_c_pipes __opencl_c_program_scope_global_variables "
    "__opencl_c_work_group_collective_functions";

/* The extensions that OpenCL C 3.1 made core. */
static const char core_of_3_1[] =
    "cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_khr_subgroup_extended_types "
    "cl_khr_subgroup_rotate cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative";

/* Each item is NAME or NAME=VALUE. */
static void define_each(twin_text *out, const char *list, const char *separators)
{
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        const size_t length = strcspn(list, separators);
        const char *equals = memchr(list, '=', length);
        if (equals) {
            twin_text_format(out, "#define %.*s %.*s\n", (int)(equals - list), list,
                             (int)(list + length - equals - 1), equals + 1);
        } else {
            twin_text_format(out, "#define %.*s 1\n", (int)length, list);
        }
        list += length;
    }
}

static void define_if(twin_text *out, bool holds, const char *names)
{
    define_each(out, holds ? names : "", " ");
}

/* Only a compiler that knows a version after 3.0 has a macro for it. */
static void define_later_version(twin_text *out, uint32_t version)
{
    if (version > 300) {
        twin_text_format(out, "#define CL_VERSION_3_1 310\n#define CL_VERSION_%u_%u %u\n",
                         version / 100, version / 10 % 10, version);
    }
}

const char *twin_pp_describe_target(twin_pp *pp)
{
    const twin_profile *target = pp->target;
    const twin_build_options *options = pp->options;
    twin_text text = {0};
    define_each(&text, target->macros, "\r\n");
    twin_text_format(&text,
                     "%s#define __OPENCL_VERSION__ %u\n#define __OPENCL_C_VERSION__ %u\n"
                     "#define __CLTWIN_ADDRESS_BITS__ %u\n",
                     constant_macros, target->opencl_version, options->c_version,
                     target->address_bits);
    define_later_version(&text, target->c_version);
    define_later_version(&text, options->c_version);
    define_each(&text, target->extensions, " ");
    define_if(&text, options->c_version >= 310, core_of_3_1);
    define_if(&text, target->images, "__IMAGE_SUPPORT__");
    define_if(&text, target->embedded, "__EMBEDDED_PROFILE__");
    define_if(&text, options->fast_relaxed_math, "__FAST_RELAXED_MATH__");
    define_if(&text, options->c_version >= 300, target->features);
    define_if(&text, options->c_version == 200, features_of_2_0);
    define_if(&text, options->c_version == 200 && target->images,
              "__opencl_c_images __opencl_c_read_write_images");

    /* For the built-in library alone. */
    define_if(&text, !pp->unit && options->unsafe_math_optimizations, "__CLTWIN_UNSAFE_MATH__");
    define_if(&text, !pp->unit && options->fp32_correctly_rounded_divide_sqrt,
              "__CLTWIN_EXACT_DIVIDE_SQRT__");

    return twin_text_keep(&text, pp->arena);
}
