#include "step.h"
kernel void triple(global long *x, long extra)
{
#if STEP > 1
    x[get_global_id(1) * 3 + get_global_id(0)] *= STEP + extra;
#endif
}
