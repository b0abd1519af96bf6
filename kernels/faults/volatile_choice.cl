// Each work-item has its own variable, so either choice is its own id.
kernel void volatile_choice(global uint *out)
{
    volatile uint mine = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = select(mine, mine, 1);
}
