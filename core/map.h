/* A hash table from runs of bytes to pointers, in an arena. */
#ifndef TWIN_CORE_MAP_H
#define TWIN_CORE_MAP_H

#include "core/arena.h"

/* A zeroed map is empty and ready. */
typedef struct twin_map {
    struct twin_map_entry *entries;
    size_t count, capacity;
} twin_map;

/* NULL where the key is absent. */
void *twin_map_get(const twin_map *map, const void *key, size_t length);

/* Where the key's value is kept, holding NULL if the key is new. The key is copied. The place is
 * valid until the next call. Fails as the arena does. */
void **twin_map_slot(twin_map *map, twin_arena *arena, const void *key, size_t length);

#endif
