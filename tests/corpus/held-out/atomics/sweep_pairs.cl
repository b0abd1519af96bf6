// Broad-phase collision detection: appends overlapping box pairs, in batches of up to four.
#define BATCH 4
typedef struct {
    float x, y, w, h;
} Box;

bool overlap(Box a, Box b)
{
    return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}

void flush(global int2 *pairs, volatile global int *total, const int2 *held, int k, int capacity)
{
    int at = atomic_add(total, k);
    for (int m = 0; m < k && at + m < capacity; m++)
        pairs[at + m] = held[m];
}

kernel void sweep_pairs(global const Box *boxes, global int2 *pairs, global int *total, int n, int capacity)
{
    int i = get_global_id(0);
    int2 held[BATCH];
    int k = 0;
    for (int j = i + 1; j < n; j++) {
        if (!overlap(boxes[i], boxes[j]))
            continue;
        held[k++] = (int2)(i, j);
        if (k == BATCH) {
            flush(pairs, total, held, k, capacity);
            k = 0;
        }
    }
    if (k > 0)
        flush(pairs, total, held, k, capacity);
}
