// Counts the entries that are below 2, five times over, in a group of one work-item.
kernel void repeated_search(global uint *out, constant uint *sorted)
{
    uint count = 0;
    for (uint round = 0; round < 5; round++)
        for (uint i = 0; sorted[i] < 2; i++)
            count++;
    out[get_global_id(0)] = count;
}
