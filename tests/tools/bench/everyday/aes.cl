kernel void aes(global const uint4 *inp, global const uint *T, constant uint *key,
                global uint4 *out)
{
    local uint t[1024];
    for (int j = get_local_id(0); j < 1024; j += get_local_size(0))
        t[j] = T[j];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 s = inp[get_global_id(0)];
#define C(a, b, c, d)                                                                              \
    (t[a >> 24] ^ t[256 + (b >> 16 & 255)] ^ t[512 + (c >> 8 & 255)] ^ t[768 + (d & 255)])
    for (int r = 0; r < 10; r++)
        s = (uint4)(C(s.x, s.y, s.z, s.w), C(s.y, s.z, s.w, s.x), C(s.z, s.w, s.x, s.y),
                    C(s.w, s.x, s.y, s.z)) ^
            vload4(r, key);
    out[get_global_id(0)] = s;
}