// Work-item 1 goes round the loop four times, and the others once.
kernel void uneven_loop(global int *out)
{
    int turns = 0;
    do {
    } while (++turns < 4 && get_local_id(0) == 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = turns;
}
