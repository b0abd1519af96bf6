// Each work-item adds 1, once, in groups that are one work-item wide. The return is never taken.
kernel void doubled_update(global uint *out, int n)
{
    out[get_global_id(1)] += 1;
    if (n % 2 == 0 && n > 0)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
}
