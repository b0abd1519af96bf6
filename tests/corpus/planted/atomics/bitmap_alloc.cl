// Gives each work-item a free page from a bitmap allocator, claiming the bit with atomic or.
#define LOWEST_ZERO(w) (31 - clz(~(w) & ((w) + 1u)))
kernel void bitmap_alloc(volatile global uint *bitmap, global int *owner, global int *page_of, uint words) {
    int id = get_global_id(0);
    for (uint k = 0; k < words; k++) {
        uint w = (id / 24 + k) % words;
        uint seen = atomic_or(&bitmap[w], 0u);
        while (seen != 0xffffffffu) {
            uint bit = LOWEST_ZERO(seen);
            uint prior = atomic_or(&bitmap[w], 1u << bit);
            if ((prior >> bit & 1u) == 0) {
                int page = w * 32 + bit;
                owner[page] = id;
                page_of[id] = page;
                return;
            }
            seen = prior;
        }
    }
}
