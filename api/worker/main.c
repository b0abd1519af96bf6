/* cltwin-worker: holds one OpenCL driver for the application that started it. */
#include "diffcheck/check/serve.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    twin_serve_parent();
    fprintf(stderr, "cltwin-worker: %s\n", twin_last_error());
    return EXIT_FAILURE;
}
