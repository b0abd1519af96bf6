/* The twin: OpenCL C translated to C with OpenMP, as a back end. All that upper layers use. */
#ifndef TWIN_EMU_EMU_H
#define TWIN_EMU_EMU_H

#include "core/arena.h"
#include "core/backend.h"

/* The twin's own profile: 64 address bits and everything that it can translate. */
void twin_emu_profile(twin_profile *out);

/* A program, parsed and checked for one target. Safe to share between threads. */
typedef struct twin_module twin_module;

/* Invalid OpenCL C is TWIN_ERR_SOURCE and a bad option TWIN_ERR_ARGUMENT, with the first error as
 * the message. Errors and warnings are appended to `log`, which may be NULL. */
twin_status twin_module_create(twin_module **out, const twin_source *source,
                               const twin_profile *target, twin_text *log);
void twin_module_destroy(twin_module *module);

/* Gives the arithmetic of a module that is not yet in use random errors, somewhat larger than a
 * device's. Each kernel then takes one more argument, a uint: the seed of a run. */
twin_status twin_module_perturb(twin_module *module);
uint32_t twin_perturbation_seed(uint32_t run);

/* Checks one unit without linking it, as clCompileProgram does. Unless `preprocessed` is NULL, it
 * gets text that means the same for this target and needs no header and no -D option. */
twin_status twin_unit_check(const twin_source_unit *unit, const twin_profile *target,
                            twin_text *preprocessed, twin_text *log);

/* Appends, each followed by a space, those of some valid options that still matter for preprocessed
 * text: no -D, -U or -I, and none of a vendor's. */
void twin_options_after_preprocessing(twin_text *out, const char *options);

/* What a kernel and the functions that it calls do. */
typedef struct twin_kernel_facts {
    const char *unsupported; /* why the twin cannot run it, with the place; else NULL */
    /* Unless NULL, what its source has that a correct device may read otherwise, with the place. */
    const char *nonstandard;
    /* Likewise, what it does whose outcome a device may choose, and that no check follows. */
    const char *open_choice;
    bool reshapes; /* its program has an `as_` that changes the number of components */
    /* A function that it calls which is plain `inline`, and so may not link; else NULL. */
    const char *inline_only;
    twin_place inline_place;
    uint64_t local_bytes, private_bytes;
    uint32_t sub_group_size;
    uint32_t dims;            /* up to the last in which it asks for an id by a constant; or 0 */
    bool observes_groups;     /* its results can depend on the local size */
    bool non_uniform_groups;  /* the local size need not divide the global size */
    bool asks_for_sub_groups; /* for their size, number or ids, and so may allow for any size */
    bool uses_floats;         /* of any width */
    bool uses_atomics, uses_double, uses_images, uses_sub_groups, uses_printf;
    bool uses_old_values;   /* those that its atomics give, which depend on their order */
    bool may_need_lockstep; /* it has a fence, or a volatile access to shared memory */
    uint64_t only_read;     /* see twin_facts_only_read() */
} twin_kernel_facts;

/* Whether the kernel is known not to write through a pointer parameter, whatever its qualifiers. */
bool twin_facts_only_read(const twin_kernel_facts *facts, size_t param);

/* Kernels are numbered in source order. What is returned lives as long as the module. */
size_t twin_module_kernel_count(const twin_module *module);
bool twin_module_find(const twin_module *module, const char *kernel, size_t *index);
const twin_signature *twin_module_signature(const twin_module *module, size_t index);
const twin_kernel_facts *twin_module_facts(const twin_module *module, size_t index);

unsigned twin_module_warning_count(const twin_module *module);

/* The bytes of its program-scope variables in global memory. */
uint64_t twin_module_global_bytes(const twin_module *module);

/* The names that the source tested with #if, #ifdef or defined() and that nothing had defined. */
const char *const *twin_module_undefined_macros(const twin_module *module, size_t *count);

typedef enum twin_translation {
    TWIN_TRANSLATE_READABLE,
    TWIN_TRANSLATE_FAST /* with code for AVX2 and AVX-512 too, chosen when it runs */
} twin_translation;

/* Appends one C file with every kernel that the twin can run, which `cc -fopenmp -c` compiles on
 * its own. */
twin_status twin_module_translate(twin_module *module, twin_translation kind, twin_text *out);

/* Appends, for each such kernel, whether it is vectorised, and the place and reason of whatever in
 * it is not. */
twin_status twin_module_explain(twin_module *module, twin_text *out);

/* What is wrong with a simulated device: see emu/simulated/simulated.h. */
typedef enum twin_defect {
    TWIN_DEFECT_NONE,
    TWIN_DEFECT_LOCAL_CAS,
    TWIN_DEFECT_DROPPED_BARRIER,
    TWIN_DEFECT_NARROW_LONG,
    TWIN_DEFECT_SHIFTED_FIELDS,
    TWIN_DEFECT_INACCURATE_BUILTIN,
    TWIN_DEFECT_FAILED_BUILD,
    TWIN_DEFECT_CRASH,
    TWIN_DEFECT_HANG,
    TWIN_DEFECT_DEVICE_LOST,
    TWIN_DEFECT_COUNT
} twin_defect;

/* Holds no pointers, so it can be sent to a worker process as it is. */
typedef struct twin_emu_options {
    twin_profile profile;
    twin_emitter emitter;
    uint32_t threads;   /* 0: as OpenMP chooses */
    bool unfused;       /* rounds twice in `a * b + c`, as a device may */
    bool perturbed;     /* see twin_module_perturb() */
    bool marks_records; /* puts a NUL after what each call of printf prints */

    /* Set only by twin_simulation_choose(). */
    twin_defect fault;
    uint32_t sound_launches; /* before a crash, a hang or the loss of the device */
} twin_emu_options;

/* This back end may be used from several threads at once. A kernel is compiled when it is first
 * launched, and a range with no local size gets one. */
twin_status twin_emu_open(twin_backend **out, const twin_emu_options *options);

/* The rest take only the twin's own back end, buffers and programs. */

/* A buffer over the caller's memory, which must outlive it. */
twin_status twin_emu_buffer_wrap(twin_backend_buffer **out, void *bytes, uint64_t size);
void *twin_emu_buffer_bytes(twin_backend_buffer *buffer);
twin_module *twin_emu_program_module(twin_backend_program *program);

/* Compiles and loads a kernel now, as this call would. One with only a name is a typical launch. */
twin_status twin_emu_program_prepare(twin_backend_program *program, const twin_call *call);

/* A launch of only a few of the call's work-items: a sixty-fourth of its groups, or at least one.
 * `place`, from 0 to below 1, says where in the range they are. */
twin_status twin_emu_launch_few(twin_backend_program *program, const twin_call *call,
                                twin_backend_buffer *const *buffers, double place,
                                twin_launch_output *output);

/* A sentence for the user, once a kernel could not be compiled or cached; else NULL. */
const char *twin_emu_program_warning(twin_backend_program *program);

#endif
