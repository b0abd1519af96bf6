// Multi-producer enqueue of input events into a power-of-two ring whose counter wraps.
#define RING_MASK 511u
typedef struct {
    uint sequence;
    ushort source;
    ushort code;
    uint deadline;
} Message;

kernel void ring_enqueue(global const uchar *events, global Message *ring, global uint *tail, uint now)
{
    uint id = get_global_id(0);
    uchar e = events[id];
    if (e < 64)
        return;
    uint ticket = atomic_inc(tail);
    Message m;
    m.sequence = ticket + 1;
    m.source = (ushort)id;
    m.code = e;
    m.deadline = now + 4 * e;
    ring[ticket & RING_MASK] = m;
}
