#include "format/columns.h"

#include <string.h>

#include "base/array.h"
#include "base/number_map.h"

enum { TIME_BYTES = 4 };

struct group {
    uint32_t head, words;
    uint32_t first; /* its first word that is in a column */
    size_t count, left;
    uint32_t *cell;       /* its next record's, in that column */
    const uint32_t *last; /* its last record, or NULL */
};

size_t columns_end(const struct block_header *block, enum columns_part part)
{
    size_t order = block->groups * sizeof(struct block_group) +
                   record_padded(block->records * sizeof(uint16_t));
    size_t columns = order + block->size - (size_t)RECORD_WORD * (block->records + block->times);
    return part == PART_ORDER
               ? order
               : columns + (size_t)block->times * (part == PART_COLUMNS     ? 0
                                                   : part == PART_LOW_TIMES ? 1
                                                                            : TIME_BYTES);
}

bool columns_can_be(const struct block_header *block)
{
    return block->size <= BLOCK_LIMIT && block->records <= BLOCK_RECORD_LIMIT &&
           block->records <= block->size / RECORD_TIMED_HEAD && block->times <= block->records &&
           block->groups <= block->records;
}

/* The caller frees them. NULL if they do not add up to the block. */
static struct group *lay_out(const struct block_header *block, const void *columns)
{
    const struct block_group *listed = columns;
    struct group *groups = memory_resize(NULL, block->groups, sizeof *groups);
    uint64_t records = 0, times = 0, size = 0, cells = columns_end(block, PART_ORDER) / RECORD_WORD;
    for (size_t i = 0; i < block->groups; i++) {
        uint32_t head = listed[i].head, words = record_size(head) / RECORD_WORD;
        uint64_t count = listed[i].count;
        if (words < 2 || (size += count * words * RECORD_WORD) > block->size)
            break;
        groups[i] = (struct group){head,  words, 1 + record_is_timed(head),
                                   count, count, (uint32_t *)columns + cells,
                                   NULL};
        cells += count * (words - groups[i].first);
        records += count;
        times += record_is_timed(head) ? count : 0;
        if (i + 1 == block->groups && size == block->size && records == block->records &&
            times == block->times)
            return groups;
    }
    free(groups);
    return NULL;
}

typedef ARRAY(struct block_group) group_list;

/* `order` gets each record's group. */
static group_list find_groups(struct block_header *block, const uint32_t *record, uint16_t *order)
{
    group_list groups = {0};
    struct number_map places = {0}; /* each head's, from 1 */
    for (const uint32_t *end = record + block->size / RECORD_WORD; record < end;
         record += record_size(*record) / RECORD_WORD) {
        uintptr_t place = (uintptr_t)number_map_get(&places, *record);
        if (!place) {
            ARRAY_PUSH(groups, (struct block_group){.head = *record});
            number_map_set(&places, *record, (void *)(place = groups.count));
        }
        groups.items[place - 1].count++; // NOLINT(clang-analyzer-core.NullDereference)
        order[block->records++] = place - 1;
        block->times += record_is_timed(*record);
    }
    number_map_clear(&places, NULL);
    block->groups = groups.count;
    return groups;
}

static void take_differences(const struct block_header *block, const uint32_t *record,
                             void *columns)
{
    struct group *groups = lay_out(block, columns);
    const uint16_t *order = (const uint16_t *)((struct block_group *)columns + block->groups);
    uint8_t *step = (uint8_t *)columns + columns_end(block, PART_COLUMNS);
    for (size_t i = 0, time = 0, times = block->times; groups && i < block->records; i++) {
        struct group *group = &groups[order[i]];
        uint32_t *cell = group->cell++;
        const uint32_t *last = group->last;
        for (size_t word = group->first, words = group->words; word < words;
             word++, cell += group->count)
            *cell = record[word] - (last ? last[word] : 0);
        if (record_is_timed(group->head)) {
            for (size_t byte = 0; byte < TIME_BYTES; byte++)
                step[byte * times] = (record[1] - time) >> 8 * byte;
            time = record[1];
            step++;
        }
        group->last = record;
        record += group->words;
    }
    free(groups);
}

void *columns_from_records(struct block_header *block, const uint32_t *records)
{
    uint16_t *order = memory_zeroed(BLOCK_RECORD_LIMIT + 1, sizeof *order);
    group_list groups = find_groups(block, records, order);
    uint8_t *columns = memory_resize(NULL, columns_end(block, PART_HIGH_TIMES), 1);
    size_t list_size = groups.count * sizeof *groups.items;
    if (list_size)
        memcpy(columns, groups.items, list_size);
    memcpy(columns + list_size, order, columns_end(block, PART_ORDER) - list_size);
    take_differences(block, records, columns);
    ARRAY_FREE(groups);
    free(order);
    return columns;
}

static inline void add_differences(struct group *group, uint32_t *restrict record)
{
    const uint32_t *cell = group->cell++, *last = group->last;
    const size_t words = group->words, count = group->count;
    if (last)
#pragma GCC unroll 4
        for (size_t word = group->first; word < words; word++, cell += count)
            record[word] = last[word] + *cell;
    else
        for (size_t word = group->first; word < words; word++, cell += count)
            record[word] = *cell;
    group->last = record;
}

bool columns_to_records(const struct block_header *block, const void *columns, uint32_t *records)
{
    struct group *groups = lay_out(block, columns);
    if (!groups)
        return false;
    const size_t times = block->times, group_count = block->groups;
    const uint16_t *order = (const uint16_t *)((const struct block_group *)columns + group_count),
                   *end = order + block->records;
    const uint8_t *step = (const uint8_t *)columns + columns_end(block, PART_COLUMNS);
    for (uint32_t time = 0; order < end && *order < group_count && groups[*order].left--; order++) {
        struct group *group = &groups[*order];
        records[0] = group->head;
        if (group->first < group->words)
            add_differences(group, records);
        if (group->first > 1) {
            records[1] = time += step[0] | step[times] << 8 | step[2 * times] << 16 |
                                 (uint32_t)step[3 * times] << 24;
            step++;
        }
        records += group->words;
    }
    free(groups);
    return order == end;
}
