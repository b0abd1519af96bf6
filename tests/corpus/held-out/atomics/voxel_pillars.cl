// Lidar pillars: keeps up to twelve points of each ground cell and lists the occupied cells.
#define GRID 8
#define KEEP 12
__kernel void voxel_pillars(__global const float4 *cloud, __global int *occupancy, __global float4 *pillars,
                            __global int *active, __global int *n_active)
{
    float4 p = cloud[get_global_id(0)];
    if (p.z > 6.0f)
        return;
    int2 c = clamp(convert_int2(p.xy), 0, GRID - 1);
    int cell = c.y * GRID + c.x;
    int k = atomic_inc(&occupancy[cell]);
    if (k == 0)
        active[atomic_inc(n_active)] = cell;
    if (k < KEEP) {
        p.xy -= convert_float2(c) + 0.5f;
        pillars[cell * KEEP + k] = p;
    }
}
