#include "text/rank_list.h"

#include "text/numbers.h"

enum { RUNS_SHOWN = 8 };

void rank_list_add(rank_list *ranks, int rank)
{
    size_t at = ranks->count;
    while (at && ranks->items[at - 1] > rank)
        at--;
    if (rank < 0 || (at && ranks->items[at - 1] == rank))
        return;
    ARRAY_PUSH(*ranks, rank);
    memmove(ranks->items + at + 1, ranks->items + at, (ranks->count - 1 - at) * sizeof rank);
    ranks->items[at] = rank;
}

void text_ranks(struct text *out, const rank_list *ranks)
{
    const int *items = ranks->items;
    size_t at = 0;
    text_format(out, "rank%s", plural(ranks->count));
    for (size_t runs = 0; at < ranks->count && runs < RUNS_SHOWN; runs++) {
        size_t first = at++;
        while (at < ranks->count && items[at] - 1 == items[at - 1])
            at++;
        text_format(out, "%s %d", runs ? "," : "", items[first]);
        if (at - first > 1)
            text_format(out, "-%d", items[at - 1]);
    }
    if (at < ranks->count)
        text_format(out, " and %zu more", ranks->count - at);
}

void text_ranks_json(struct text *out, const rank_list *ranks)
{
    text_char(out, '[');
    ARRAY_EACH(rank, *ranks)
        text_format(out, "%s%d", rank == ranks->items ? "" : ", ", *rank);
    text_char(out, ']');
}
