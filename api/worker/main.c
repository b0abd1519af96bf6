/* cltwin-worker: holds one OpenCL driver for the application that started it, or judges one of its
 * launches. */
#include "core/os/process.h"
#include "diffcheck/check/serve.h"
#include "diffcheck/judge/judge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    twin_process_hide_if_asked();
    bool judges = argc == 2 && strcmp(argv[1], TWIN_JUDGE_ARGUMENT) == 0;
    if ((judges ? twin_judge_process_serve(argv[0]) : twin_serve_parent()) == TWIN_OK) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "cltwin-worker: %s\n", twin_last_error());
    return EXIT_FAILURE;
}
