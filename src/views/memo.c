#include "views/memo.h"

void *memo_look_up(struct memo *memo, struct memo_line *line, const void *key, memo_maker *make,
                   void *context)
{
    void *value = map_get_number(&memo->all, (uintptr_t)key);
    if (!value) {
        value = make(context, key);
        *map_slot_number(&memo->all, (uintptr_t)key) = value;
    }
    *line = (struct memo_line){key, value};
    return value;
}

void memo_clear(struct memo *memo, void (*release)(void *value))
{
    map_clear(&memo->all, release);
    memset(memo->recent, 0, sizeof memo->recent);
}
