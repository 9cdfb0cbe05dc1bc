#include "model/selection.h"

static void begin_option(struct text *text, const char *name)
{
    text_format(text, "%s--%s", text->size ? " " : "", name);
}

static void add_lists(struct text *text, const char *name, const option_lists *lists)
{
    ARRAY_EACH(list, *lists) {
        begin_option(text, name);
        text_format(text, strpbrk(*list, " !*?[#") ? " '%s'" : " %s", *list);
    }
}

/* Exactly, in the largest unit that divides it. */
static void add_time(struct text *text, const char *name, int64_t time)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    if (!time)
        return;
    for (; time % 1000 == 0 && unit + 1 < COUNT_OF(units); unit++)
        time /= 1000;
    begin_option(text, name);
    text_format(text, " %ld%s", time, units[unit]);
}

void text_number_set(struct text *text, const number_set *set)
{
    ARRAY_EACH(range, *set) {
        text_format(text, "%s%d", range == set->items ? "" : ",", range->first);
        if (range->last != range->first)
            text_format(text, "-%d", range->last);
    }
}

char *selection_words(const struct selection *selection)
{
    struct text text = {0};
    add_lists(&text, "function", &selection->functions);
    add_lists(&text, "class", &selection->classes);
    add_lists(&text, "object", &selection->objects);
    if (selection->tids.count) {
        begin_option(&text, "tid ");
        text_number_set(&text, &selection->tids);
    }
    add_time(&text, "from", selection->from);
    add_time(&text, "to", selection->to);
    if (selection->only_failed)
        begin_option(&text, "failed");
    add_time(&text, "slower-than", selection->least_duration);
    return text_take(&text);
}

void selection_free(struct selection *selection)
{
    ARRAY_FREE(selection->pids);
    ARRAY_FREE(selection->tids);
    ARRAY_FREE(selection->ranks);
    ARRAY_FREE(selection->functions);
    ARRAY_FREE(selection->classes);
    ARRAY_FREE(selection->objects);
}
