kernel void dct(global const float *a, constant float *c, global float *b, int w)
{
    local float t[64];
    int i = get_local_id(0), j = get_local_id(1);
    float s = 0;
    for (int k = 0; k < 8; k++)
        s += c[j * 8 + k] * a[(get_group_id(1) * 8 + k) * w + get_global_id(0)];
    t[j * 8 + i] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    s = 0;
    for (int k = 0; k < 8; k++)
        s += t[j * 8 + k] * c[i * 8 + k];
    b[get_global_id(1) * w + get_global_id(0)] = s;
}