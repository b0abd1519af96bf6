/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#ifndef TWIN_EMU_FRONT_OPTIONS_H
#define TWIN_EMU_FRONT_OPTIONS_H

#include "core/arena.h"

#include <stdbool.h>

/* One -D or -U. */
typedef struct twin_macro_option {
    const char *name;  /* with its parameter list, if it has one */
    const char *value; /* NULL for -U */
} twin_macro_option;

/* Each flag is the -cl- option of that name. An option also sets those that it implies. */
typedef struct twin_build_options {
    twin_macro_option *macros; /* in the order given */
    size_t macro_count;
    const char **include_folders;
    size_t include_folder_count;

    uint32_t c_version; /* -cl-std: 100, 110, 120 (the default), 200, 300 or more */
    bool c_version_given;

    bool single_precision_constant, denorms_are_zero, fp32_correctly_rounded_divide_sqrt;
    bool uniform_work_group_size;
    bool mad_enable, no_signed_zeros, unsafe_math_optimizations, finite_math_only;
    bool fast_relaxed_math;

    bool no_warnings;         /* -w */
    bool warnings_are_errors; /* -Werror */
} twin_build_options;

/* Words are split at white space outside quotes. Vendors' options are accepted and have no effect;
 * anything else that is unknown is TWIN_ERR_ARGUMENT. The arena's `escape` must be set. */
twin_status twin_build_options_parse(twin_build_options *out, twin_arena *arena, const char *text);

#endif
