// Order-independent transparency: builds a linked list of fragments for each pixel.
typedef struct {
    int x, y;
    float depth;
    uint rgba;
} Fragment;
typedef struct {
    uint rgba;
    float depth;
    uint next;
} Node;

kernel void oit_fragments(global const Fragment *frags, global uint *heads, global Node *nodes, global uint *used, float far)
{
    Fragment f = frags[get_global_id(0)];
    if (f.depth >= far || (f.rgba >> 24) == 0)
        return;
    uint me = atomic_inc(used);
    uint previous = atomic_xchg(&heads[f.y * 16 + f.x], me);
    nodes[me].rgba = f.rgba;
    nodes[me].depth = f.depth;
    nodes[me].next = previous;
}
