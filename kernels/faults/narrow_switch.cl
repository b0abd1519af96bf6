// Only two bits of the selector matter, so an optimiser switches on a 2-bit integer.
kernel void narrow_switch(global int *out, global const uint *in)
{
    size_t me = get_global_id(0);
    switch (in[me] % 4) {
    case 0:
    case 3:
        out[me] = 1;
    }
}
