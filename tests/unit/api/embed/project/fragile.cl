#include "the offset.h"

constant float tiny = 0x1p-126f / 4;

/* What -ffast-math or an unsigned `char` would change, at run time or as constants are folded. */
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void fragile(global int *out, float big)
{
    float nothing = big - big;
    out[0] = (int)((big + 1) - big);
    out[1] = isnan(nothing / nothing);
    out[2] = as_int(tiny);
    out[3] = as_int(big * 0x1p-126f * 0x1p-32f);
    out[4] = (char)(200 + (int)nothing);
    out[5] = SCALE * (int)exp2(nothing + 3) + OFFSET;
}
