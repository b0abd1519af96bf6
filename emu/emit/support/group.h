/* The work-items of a group: their ids, their turns, and their pointers. */
#ifndef TW_GROUP_H
#define TW_GROUP_H

#include "abi.h"

/* A work-item, or the first of those that run together in lanes. */
typedef struct tw_item {
    const tw_group *group;
    u32 id[3];
} tw_item;

#define tw_query(type, dimension, values, beyond)                                                  \
    ({                                                                                             \
        const u32 asked[1] = {dimension};                                                          \
        asked[0] < 3 ? (type)(values)[asked[0]] : (type)(beyond);                                  \
    })

TW_INLINE u64 tw_global_id(const tw_item *item, u32 d)
{
    return d < 3 ? item->group->first[d] + item->id[d] : 0;
}

TW_INLINE u32 tw_linear_id(const tw_item *item)
{
    return (item->id[2] * item->group->size[1] + item->id[1]) * item->group->size[0] + item->id[0];
}

TW_INLINE tw_item tw_item_at(const tw_group *group, u32 linear)
{
    u32 row = linear / group->size[0];
    return (tw_item){group, {linear % group->size[0], row % group->size[1], row / group->size[1]}};
}

/* Steps as tw_code's `width` and `rows` say. Where `rows` is 0, id[0] is the linear id. */
TW_INLINE b1 tw_item_next(tw_item *item, u32 width, u32 rows)
{
    const tw_group *group = item->group;
    item->id[0] += width;
    if (item->id[0] < (rows ? group->size[0] : group->count)) {
        return 1;
    }
    item->id[0] = 0;
    item->id[1] += rows;
    if (rows && item->id[1] < group->size[1]) {
        return 1;
    }
    item->id[1] = 0;
    return rows && ++item->id[2] < group->size[2];
}

/* A kernel with barriers runs from the point `at`, 0 being its start, and returns where it stopped:
 * an even number at a barrier, an odd one at a sub-group barrier, or TW_DONE. A frame starts with
 * room for that number. */
#define TW_DONE 0xfffffffeu
typedef u32 tw_step(const tw_item *item, const tw_arg *args, void *frame, u32 at);

#ifdef __OPTIMIZE__
#define TW_STEP TW_INLINE
#else
#define TW_STEP static
#endif

/* For a kernel without barriers. The loops are nested, so that what a row shares is worked out
 * once. */
TW_INLINE void tw_take_one_turn(const tw_group *group, const tw_arg *args, tw_step *step, u32 width,
                                u32 rows)
{
    u32 z = 0;
    do {
        u32 y = 0;
        do {
            u32 x = 0;
            do {
                step(&(const tw_item){group, {x, y, z}}, args, 0, 0);
            } while ((x += width) < (rows ? group->size[0] : group->count));
        } while (rows && (y += rows) < group->size[1]);
    } while (rows && ++z < group->size[2]);
}

/* Gives every work-item a turn, until all are done. One that has returned holds nobody up.
 * `sub_group` is the size of those that wait for each other at sub-group barriers, or 0. Where
 * they stand at different ones, those at the earliest go on first (see twin_pass_reconverge). */
TW_INLINE void tw_take_turns(const tw_group *group, const tw_arg *args, tw_step *step,
                             u64 frame_bytes, u32 width, u32 rows, u32 sub_group)
{
    for (b1 started = 0, waiting = 1; waiting; started = 1) {
        tw_item item = {group, {0, 0, 0}}, leader = item;
        b1 more = 1;
        u32 again = 0, pending = 0; /* the sub-group barrier being left, and the next; or 0 */
        waiting = 0;
        for (u32 index = 0; more;) {
            u32 *frame = (u32 *)(group->frames + index++ * frame_bytes);
            u32 at = started || again ? *frame : 0;
            if (again ? at == again : at != TW_DONE) {
                *frame = at = step(&item, args, frame, at);
            }
            if ((at & 1) && (!pending || at < pending)) {
                pending = at;
            }
            waiting |= at != TW_DONE && !(at & 1);
            more = tw_item_next(&item, width, rows);
            if (sub_group && (!more || index % sub_group == 0)) {
                again = pending;
                pending = 0;
                if (again) {
                    item = leader;
                    index = tw_linear_id(&item);
                    more = 1;
                }
                leader = item;
            }
        }
    }
}

TW_INLINE ptr tw_align(ptr bytes, u64 align)
{
    return bytes + -(u64)bytes % align;
}

TW_INLINE u32 tw_print(const tw_launch *launch, ptr format, ptr words, u32 count)
{
    return (u32)launch->print(launch->sink, (const char *)format, (const u64 *)words, count);
}

/* The launch's regions, then the thread's own memory, then its stack. */
TW_INLINE tw_region tw_region_at(const tw_group *group, u32 index)
{
    if (index < group->launch->region_count) {
        return group->launch->regions[index];
    }
    if (index == group->launch->region_count) {
        return (tw_region){group->local, (u64)(group->end - group->local), TW_DEVICE_THREAD};
    }
    ptr bottom = (ptr)(((u64)group->stack & -(u64)4096) + 4096 - TW_DEVICE_STACK_BYTES);
    return (tw_region){bottom, TW_DEVICE_STACK_BYTES, TW_DEVICE_STACK};
}

/* The index of the region that holds an address, or else of the nearest. */
TW_OUTLINE u32 tw_region_near(const tw_group *group, u64 address, b1 on_device)
{
    u32 nearest = 0;
    u64 least = (u64)-1;
    for (u32 i = 0; least && i < group->launch->region_count + 2; i++) {
        tw_region region = tw_region_at(group, i);
        u64 start = on_device ? region.device : (u64)region.host;
        u64 end = start + region.size;
        u64 distance = address < start ? start - address : address < end ? 0 : address - end + 1;
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* Pointers are host addresses. These give a 32-bit target its own view of them. Small numbers,
 * such as offsets from a null pointer, stand for themselves. */
TW_OUTLINE u32 tw_pointer_narrow(const tw_group *group, ptr pointer)
{
    if ((u64)pointer < TW_DEVICE_STACK) {
        return (u32)(u64)pointer;
    }
    tw_region region = tw_region_at(group, tw_region_near(group, (u64)pointer, 0));
    return region.device + (u32)((u64)pointer - (u64)region.host);
}

TW_OUTLINE ptr tw_pointer_widen(const tw_group *group, u32 address)
{
    if (address < TW_DEVICE_STACK) {
        return (ptr)(u64)address;
    }
    tw_region region = tw_region_at(group, tw_region_near(group, address, 1));
    return (ptr)((u64)region.host + address - region.device);
}

TW_OUTLINE u32 tw_space_of(const tw_group *group, ptr pointer)
{
    if ((u64)pointer - (u64)group->local < (u64)(group->frames - group->local)) {
        return TW_LOCAL;
    }
    b1 in_region = tw_region_near(group, (u64)pointer, 0) < group->launch->region_count;
    return in_region || !pointer ? TW_GLOBAL : TW_PRIVATE;
}

#endif
