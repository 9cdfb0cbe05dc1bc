/* One thread's memory of its recent stacks. A walk depends only on where it starts, and on the
 * words of the stack that it reads. Those are its trail. If they are as before, so is the stack,
 * and comparing them needs no rules and no load that must wait for another. */
#ifndef RECORDER_UNWIND_TRAILS_H
#define RECORDER_UNWIND_TRAILS_H

#include <stddef.h>
#include <stdint.h>

enum { TRAIL_BUCKET_BITS = 7, TRAIL_ROOM = 256 << 10 };

struct trail {
    uintptr_t start; /* the stack pointer */
    const struct trail *older;
    uint32_t number, count;
    struct trail_step {
        const uintptr_t *address;
        uintptr_t value;
    } steps[];
};

/* All zero is empty. When the room is used up, all are forgotten. */
struct trails {
    const struct trail *newest[1 << TRAIL_BUCKET_BITS];
    size_t used;
    _Alignas(struct trail) char room[TRAIL_ROOM];
};

/* The number of the trail that starts there and still holds, or 0. */
uint32_t trails_find(const struct trails *trails, uintptr_t start);
/* An empty one, with room for so many steps. Only trails_keep makes it count. */
struct trail *trails_begin(struct trails *trails, uintptr_t start, size_t steps);
void trails_keep(struct trails *trails, struct trail *trail, uint32_t number);

#endif
