/* The options of clBuildProgram, clCompileProgram and clLinkProgram (OpenCL API 5.8.6, 5.8.7). */
#include "emu/front/options.h"

#include "core/option.h"
#include "emu/emu.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static bool set_flag(twin_build_options *options, const char *word)
{
    bool no_effect;
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {
        {"-cl-single-precision-constant", &options->single_precision_constant},
        {"-cl-denorms-are-zero", &options->denorms_are_zero},
        {"-cl-fp32-correctly-rounded-divide-sqrt", &options->fp32_correctly_rounded_divide_sqrt},
        {"-cl-opt-disable", &no_effect},
        {"-cl-strict-aliasing", &no_effect},
        {"-cl-uniform-work-group-size", &options->uniform_work_group_size},
        {"-cl-no-subgroup-ifp", &no_effect},
        {"-cl-mad-enable", &options->mad_enable},
        {"-cl-no-signed-zeros", &options->no_signed_zeros},
        {"-cl-no-signed-zeroes", &options->no_signed_zeros}, /* as OpenCL 1.2 spells it to link */
        {"-cl-unsafe-math-optimizations", &options->unsafe_math_optimizations},
        {"-cl-finite-math-only", &options->finite_math_only},
        {"-cl-fast-relaxed-math", &options->fast_relaxed_math},
        {"-cl-kernel-arg-info", &no_effect},
        {"-w", &options->no_warnings},
        {"-Werror", &options->warnings_are_errors},
        {"-create-library", &no_effect},
        {"-enable-link-options", &no_effect},
    };
    for (size_t i = 0; i < TWIN_COUNT(flags); i++) {
        if (strcmp(word, flags[i].name) == 0) {
            *flags[i].flag = true;
            return true;
        }
    }
    return false;
}

static bool is_vendor_option(const char *word)
{
    static const char *const prefixes[] = {
        "-cl-nv-",
        "-cl-intel-",
        "-cl-amd-",
        "-cl-arm-",
        "-cl-qcom-",
        "-cl-img-",
        "-cl-ext=",
        "-cl-no-stdinc",
        "-cl-poison-unsupported-",
        "-cl-take-global-address",
        "-nv-",
        "-ze-",
        "-qcom-",
        "-spir-std=",
        "-save-temps",
        "-std=",
        "-O",
        "-W",
        "-f",
        "-m",
        "-x",
    };
    static const char *const words[] = {
        "-g",      "-g0",        "-g1",       "-g2", "-g3", "-gline-tables-only",
        "-legacy", "-profiling", "-pedantic", "-v",
    };
    for (size_t i = 0; i < TWIN_COUNT(prefixes); i++) {
        if (starts_with(word, prefixes[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < TWIN_COUNT(words); i++) {
        if (strcmp(word, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Options whose value is the next word. */
static bool is_vendor_pair(const char *word)
{
    return strcmp(word, "-x") == 0 || strcmp(word, "-s") == 0 || strcmp(word, "-mllvm") == 0 ||
           strcmp(word, "-Xclang") == 0 || strcmp(word, "-cl-nv-arch") == 0;
}

/* 310 for "CL3.1", and 0 for any other form of text. */
static uint32_t version_number(const char *text)
{
    const bool well_formed = (starts_with(text, "CL") || starts_with(text, "cl")) &&
                             isdigit((unsigned char)text[2]) && text[3] == '.' &&
                             isdigit((unsigned char)text[4]) && !text[5];
    return well_formed ? (uint32_t)(100 * (text[2] - '0') + 10 * (text[4] - '0')) : 0;
}

/* Any version from 3.0 on is taken, since devices can be newer than this release. */
static twin_status set_version(twin_build_options *options, const char *value)
{
    const uint32_t version = version_number(value);
    if (version < 100 || (version > 120 && version < 300 && version != 200)) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "build option -cl-std=%s: expected CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or "
                         "a later version",
                         value);
    }
    options->c_version = version;
    options->c_version_given = true;
    return TWIN_OK;
}

static twin_status add_macro(twin_build_options *options, twin_arena *arena, char letter,
                             char *text)
{
    const int lower = *text | 0x20;
    if (*text != '_' && *text != '$' && (lower < 'a' || lower > 'z')) {
        return twin_fail(TWIN_ERR_ARGUMENT, "build option -%c %s: expected a macro's name", letter,
                         text);
    }
    twin_macro_option macro = {text, NULL};
    if (letter == 'D') {
        char *equals = strchr(text, '=');
        macro.value = equals ? equals + 1 : "1";
        if (equals) {
            *equals = '\0';
        }
    }
    TWIN_PUSH(arena, options->macros, options->macro_count, macro);
    return TWIN_OK;
}

static bool is_valued(const char *word)
{
    return starts_with(word, "-D") || starts_with(word, "-U") || starts_with(word, "-I");
}

/* -D, -U or -I, with its value attached or in the next word. */
static twin_status add_valued(twin_build_options *options, twin_arena *arena,
                              twin_option_reader *reader, char *word)
{
    char *value = word[2] ? word + 2 : twin_option_read(reader);
    if (!value) {
        return twin_fail(TWIN_ERR_ARGUMENT, "build option %s needs a value", word);
    }
    if (word[1] != 'I') {
        return add_macro(options, arena, word[1], value);
    }
    TWIN_PUSH(arena, options->include_folders, options->include_folder_count, value);
    return TWIN_OK;
}

static twin_status add_option(twin_build_options *options, twin_arena *arena,
                              twin_option_reader *reader, char *word)
{
    if (is_valued(word)) {
        return add_valued(options, arena, reader, word);
    }
    if (starts_with(word, "-cl-std=")) {
        return set_version(options, word + strlen("-cl-std="));
    }
    if (is_vendor_pair(word)) {
        return twin_option_read(reader)
                   ? TWIN_OK
                   : twin_fail(TWIN_ERR_ARGUMENT, "build option %s needs a value", word);
    }
    if (!*word || set_flag(options, word) || is_vendor_option(word)) {
        return TWIN_OK;
    }
    return twin_fail(TWIN_ERR_ARGUMENT, "unknown build option `%s`", word);
}

static void add_implied(twin_build_options *options)
{
    if (options->fast_relaxed_math) {
        options->finite_math_only = options->unsafe_math_optimizations = true;
    }
    if (options->unsafe_math_optimizations) {
        options->no_signed_zeros = options->mad_enable = options->denorms_are_zero = true;
    }
}

twin_status twin_build_options_parse(twin_build_options *out, twin_arena *arena, const char *text)
{
    *out = (twin_build_options){.c_version = 120};
    twin_option_reader reader = twin_option_reader_of(arena, text);
    for (char *word = twin_option_read(&reader); word; word = twin_option_read(&reader)) {
        const twin_status status = add_option(out, arena, &reader, word);
        if (status != TWIN_OK) {
            return status;
        }
    }
    if (reader.unclosed) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a quote is not closed in the build options `%s`",
                         text);
    }
    add_implied(out);
    return TWIN_OK;
}

void twin_options_after_preprocessing(twin_text *out, const char *options)
{
    char *store = calloc(strlen(options) + 1, 1);
    if (!store) {
        out->failed = true;
        return;
    }
    twin_build_options ignored = {0};
    twin_option_reader reader = {options, store, false};
    for (const char *word = twin_option_read(&reader); word; word = twin_option_read(&reader)) {
        if ((is_valued(word) && !word[2]) || is_vendor_pair(word)) {
            twin_option_read(&reader);
        } else if (starts_with(word, "-cl-std=") || set_flag(&ignored, word)) {
            twin_text_format(out, "%s ", word);
        }
    }
    free(store);
}
