// Keeps the eight highest scores by a cascade of atomic maxima, and gives each work-item what fell off the end.
#define K 8
kernel void topk_cascade(volatile global uint *top, global uint *displaced, global const uint *scores)
{
    size_t id = get_global_id(0);
    uint v = scores[id];
    for (int rank = 0; rank < K; rank++)
    {
        uint old = atomic_max(top + rank, v);
        v = min(old, v);
    }
    displaced[id] = v;
}
