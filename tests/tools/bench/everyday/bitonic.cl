kernel void bitonic(global uint *a)
{
    local uint t[512];
    uint l = get_local_id(0);
    a += get_group_id(0) * 512;
    t[l] = a[l];
    t[l + 256] = a[l + 256];
    for (uint size = 2; size <= 512; size <<= 1)
        for (uint s = size / 2; s > 0; s >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint p = 2 * l - (l & (s - 1)), u = t[p], v = t[p + s];
            if ((u > v) == ((l & (size / 2)) == 0)) {
                t[p] = v;
                t[p + s] = u;
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    a[l] = t[l];
    a[l + 256] = t[l + 256];
}