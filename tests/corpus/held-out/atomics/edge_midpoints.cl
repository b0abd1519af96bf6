// Mesh subdivision: makes one midpoint for each distinct edge, found through a hash table.
#define TABLE 2048
kernel void edge_midpoints(global const int *tris, global const float4 *verts, global int *edge_key,
                           global int *edge_vertex, global float4 *new_verts, global int *n_new)
{
    int3 t = vload3(get_global_id(0), tris);
    int v[4] = {t.x, t.y, t.z, t.x};
    for (int e = 0; e < 3; e++) {
        int a = min(v[e], v[e + 1]);
        int b = max(v[e], v[e + 1]);
        int key = a << 16 | b;
        uint h = ((uint)a * 73856093u ^ (uint)b * 19349663u) % TABLE;
        int prev = atomic_cmpxchg(&edge_key[h], -1, key);
        while (prev != -1 && prev != key) {
            h = (h + 1) % TABLE;
            prev = atomic_cmpxchg(&edge_key[h], -1, key);
        }
        if (prev == -1) {
            int id = atomic_inc(n_new);
            edge_vertex[h] = id;
            new_verts[id] = 0.5f * (verts[a] + verts[b]);
        }
    }
}
