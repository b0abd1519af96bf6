/* An application on cltwin: runs an image pipeline, says when the twin stood in for the device, and
 * checks the output against plain C. */
#include "pipeline.h"
#include "pipeline_kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough for the last to run on trust, under CLTWIN_POLICY=sample. */
enum {
    FRAMES = 5
};

static void print_fallback(const twin_fallback *fallback, void *user)
{
    (void)user;
    if (fallback->repeats == 0) {
        printf("%s: %s: %s\n", twin_reason_name(fallback->reason),
               fallback->kernel ? fallback->kernel : "device", fallback->message);
    }
}

/* Gives the number of wrong pixels, or -1 after a failure. */
static int64_t process(pipeline_settings settings, const char *fault, const uint8_t *rgb,
                       uint16_t *out)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.on_fallback = print_fallback;
    options.simulate = fault;
    twin_context *context = NULL;
    twin_program *kernels = NULL;
    pipeline *stages = NULL;

    bool failed = twin_context_create(&context, &options) ||
                  twin_program_create_embedded(&kernels, context, &pipeline_kernels, NULL) ||
                  pipeline_create(&stages, context, kernels, settings);
    int64_t errors = 0;
    for (int frame = 0; frame < FRAMES && !failed && errors == 0; frame++) {
        failed = pipeline_run(stages, rgb, out) != TWIN_OK;
        errors = failed ? 0 : pipeline_count_errors(settings, rgb, out);
    }
    if (failed) {
        fprintf(stderr, "%s\n", twin_last_error());
    } else {
        const char *device = twin_context_device_name(context);
        printf("device: %s\n", device ? device : "none");
    }
    pipeline_destroy(stages);
    twin_program_destroy(kernels);
    twin_context_destroy(context);
    return failed ? -1 : errors;
}

/* `output` may be NULL. */
static bool run(pipeline_settings settings, const char *fault, const uint8_t *rgb,
                const char *output)
{
    uint16_t *out = calloc((size_t)settings.width * (size_t)settings.height, sizeof *out);
    int64_t errors = out ? process(settings, fault, rgb, out) : -1;
    if (errors == 0) {
        puts("the output is right");
    } else if (errors > 0) {
        printf("the output is WRONG in %" PRId64 " pixels\n", errors);
    }
    bool saved =
        errors < 0 || !output || picture_write(output, out, settings.width, settings.height);
    if (!saved) {
        perror(output);
    }
    free(out);
    return errors == 0 && saved;
}

int main(int argc, char **argv)
{
    bool simulates = argc > 2 && strcmp(argv[1], "--simulate") == 0;
    const char *fault = simulates ? argv[2] : NULL;
    int first = simulates ? 3 : 1;
    const char *input = argc > first ? argv[first] : NULL;
    if (argc > first + 2 || (input && *input == '-')) {
        fputs("usage: pipeline [--simulate FAULT] [IN.ppm [OUT.pgm]]\n", stderr);
        return 2;
    }
    pipeline_settings settings = {.width = 200, .height = 150, .gamma = 0.8F};
    uint8_t *rgb = input ? picture_read(input, &settings.width, &settings.height)
                         : calloc((size_t)settings.width * (size_t)settings.height, 3);
    if (!rgb) {
        fprintf(stderr, "cannot read %s as a binary PPM or PGM of 8 bits\n",
                input ? input : "the picture");
        return 2;
    }
    if (!input) {
        picture_make(rgb, settings.width, settings.height, 0);
    }
    bool is_right = run(settings, fault, rgb, argc > first + 1 ? argv[first + 1] : NULL);
    free(rgb);
    return is_right ? 0 : 1;
}
