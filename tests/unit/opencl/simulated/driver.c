/* A simulated OpenCL driver that crashes, or hangs, as soon as it is loaded. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((constructor)) static void misbehave(void)
{
#ifdef SIMULATE_HANG
    for (;;) {
        pause();
    }
#else
    fputs("simulated driver: giving up\n", stderr);
    raise(SIGSEGV);
#endif
}
