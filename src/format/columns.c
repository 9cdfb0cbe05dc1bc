#include "format/columns.h"

#include <string.h>

#include "base/array.h"
#include "base/number_map.h"

enum { TIME_BYTES = 4, PIECE_WORDS = 4 };

struct group {
    uint32_t head, words;
    uint32_t first; /* its first word that is in a column */
    size_t count;
    uint32_t *cell;       /* in that column: its first record's, or while packing its next one's */
    const uint32_t *last; /* while packing: its last record, or NULL */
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
        groups[i] = (struct group){
            head, words, 1 + record_is_timed(head), count, (uint32_t *)columns + cells, NULL};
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

/* A word that is not the same in all records of its group. */
struct change {
    const uint32_t *cell; /* the next record's */
    uint32_t word, value;
};

/* Most words never change, so a record is a copy of its group's pattern with a few put right. */
struct mould {
    const uint32_t *pattern;
    struct change *changes, *changes_end;
    uint32_t size, left;
    bool is_timed;
};

/* Where the next mould's parts go. */
struct mould_room {
    uint32_t *words;
    struct change *changes;
};

static bool never_changes(const uint32_t *column, size_t count)
{
    return count < 2 ||
           (!column[1] && memcmp(column + 1, column + 2, (count - 2) * sizeof *column) == 0);
}

static struct mould make_mould(const struct group *group, struct mould_room *room)
{
    uint32_t *pattern = room->words;
    struct change *changes = room->changes;
    const uint32_t *column = group->cell;
    pattern[0] = group->head;
    pattern[1] = 0;
    for (uint32_t word = group->first; word < group->words; word++, column += group->count) {
        pattern[word] = column[0];
        if (!never_changes(column, group->count))
            *room->changes++ = (struct change){column, word, 0};
    }
    room->words += group->words;
    return (struct mould){pattern,      changes,         room->changes, group->words * RECORD_WORD,
                          group->count, group->first > 1};
}

/* Records are short, and a call of memcpy would take longer. */
static inline void copy_pattern(uint32_t *record, const struct mould *mould)
{
    const size_t words = mould->size / RECORD_WORD;
    if (words < PIECE_WORDS) {
        memcpy(record, mould->pattern, 2 * RECORD_WORD);
        record[words - 1] = mould->pattern[words - 1];
        return;
    }
    const uint32_t *pattern = mould->pattern;
    const size_t last = words - PIECE_WORDS;
    for (size_t word = 0; word < last; word += PIECE_WORDS)
        memcpy(record + word, pattern + word, PIECE_WORDS * RECORD_WORD);
    memcpy(record + last, pattern + last, PIECE_WORDS * RECORD_WORD);
}

static bool cast_records(const struct block_header *block, const void *columns,
                         struct mould *moulds, uint32_t *record)
{
    const size_t times = block->times, groups = block->groups;
    const uint16_t *order = (const uint16_t *)((const struct block_group *)columns + groups),
                   *end = order + block->records;
    const uint8_t *step = (const uint8_t *)columns + columns_end(block, PART_COLUMNS);
    for (uint32_t time = 0; order < end && *order < groups && moulds[*order].left--; order++) {
        const struct mould *mould = &moulds[*order];
        copy_pattern(record, mould);
        for (struct change *change = mould->changes; change < mould->changes_end; change++)
            record[change->word] = change->value += *change->cell++;
        if (mould->is_timed) {
            record[1] = time += step[0] | step[times] << 8 | step[2 * times] << 16 |
                                (uint32_t)step[3 * times] << 24;
            step++;
        }
        record += mould->size / RECORD_WORD;
    }
    return order == end;
}

bool columns_to_records(const struct block_header *block, const void *columns, uint32_t *records)
{
    struct group *groups = lay_out(block, columns);
    if (!groups)
        return false;
    size_t words = 0;
    for (size_t i = 0; i < block->groups; i++)
        words += groups[i].count ? groups[i].words : 0;
    struct mould *moulds = memory_zeroed(block->groups, sizeof *moulds);
    const struct mould_room all = {memory_resize(NULL, words, sizeof *all.words),
                                   memory_resize(NULL, words, sizeof *all.changes)};
    struct mould_room room = all;
    for (size_t i = 0; i < block->groups; i++)
        if (groups[i].count)
            moulds[i] = make_mould(&groups[i], &room);
    bool fits = cast_records(block, columns, moulds, records);
    free(all.words);
    free(all.changes);
    free(moulds);
    free(groups);
    return fits;
}
