#include "cli/keeper/flight.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/keeper/buffer.h"
#include "format/clock.h"
#include "format/recording.h"

struct survey {
    uint64_t size, open_size;
    uint64_t newest_begin;
};

/* What could be dropped. Its segment is known by number, since the list changes. */
struct candidate {
    struct ward *ward;
    uint32_t number;
    uint64_t end;
};

typedef ARRAY(struct candidate) candidate_list;

static uint64_t size_of_pages(const struct ward *ward)
{
    return sizeof(struct control_page) + ward->table_size;
}

static struct survey survey_wards(const ward_list *wards)
{
    struct survey survey = {0};
    ARRAY_EACH(ward, *wards) {
        survey.size += size_of_pages(*ward);
        ARRAY_EACH(segment, (*ward)->segments) {
            survey.size += segment->size;
            survey.open_size +=
                segment->state == SEGMENT_OPEN || segment->errand ? segment->size : 0;
            if (segment->begin > survey.newest_begin)
                survey.newest_begin = segment->begin;
        }
    }
    return survey;
}

static int compare_ends(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return COMPARE(a->end, b->end);
}

/* A reader starts a process where the last dropped chunk ends. So the order is that of their ends:
 * the first segment may hold a thread that is quiet for days. */
static candidate_list list_oldest_first(const ward_list *wards, uint64_t latest_end)
{
    candidate_list list = {0};
    ARRAY_EACH(ward, *wards)
        ARRAY_EACH(segment, (*ward)->segments)
            if (segment->state != SEGMENT_OPEN && !segment->errand && segment->end <= latest_end)
                ARRAY_PUSH(list, (struct candidate){*ward, segment->number, segment->end});
    ARRAY_SORT(list, compare_ends);
    return list;
}

/* Only these words of the page are the launcher's to write. */
static bool store_dropped(const struct process *process)
{
    const struct control_page *page = &process->control;
    const size_t ticks = offsetof(struct control_page, dropped_ticks),
                 segment = offsetof(struct control_page, dropped_segment);
    char *path = memory_format("%s/" CONTROL_FILE, process->folder);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    free(path);
    if (file < 0)
        return false;
    bool is_stored =
        pwrite(file, (const char *)page + ticks, segment - ticks, (off_t)ticks) > 0 &&
        pwrite(file, &page->dropped_segment, sizeof page->dropped_segment, (off_t)segment) > 0;
    return close(file) == 0 && is_stored;
}

static bool mark_dropped(struct ward *ward, const struct segment *segment)
{
    struct process *process = ward->process;
    struct control_page *page = &process->control, before = *page;
    /* Destructors may make calls after the end that the control page has. */
    uint64_t end = segment->is_cut ? clock_ticks(process->launch->page.clock_source) : segment->end;
    page->dropped_ticks = end > page->dropped_ticks ? end : page->dropped_ticks;
    page->dropped_calls += segment->calls;
    if (segment->number > page->dropped_segment)
        page->dropped_segment = segment->number;
    bool has_copy = ward->home && strcmp(ward->home, process->folder) != 0;
    if (store_dropped(process) && (!has_copy || buffer_copy_control(ward)))
        return true;
    *page = before;
    store_dropped(process);
    return false;
}

/* Returns the bytes that it has freed. */
static uint64_t drop(struct ward *ward, uint32_t number)
{
    struct segment *segment = ward->segments.items;
    while (segment->number != number)
        segment++;
    if (!mark_dropped(ward, segment))
        return 0;
    uint64_t size = segment->size;
    segment_remove(ward->process->folder, segment, SEGMENT_SUFFIX);
    segment_remove(ward->home, segment, SEGMENT_SUFFIX);
    segment_remove(ward->home, segment, PACKED_SUFFIX);
    ward_forget(ward, segment);
    return size + (flight_has_dropped_all(ward) ? size_of_pages(ward) : 0);
}

void flight_trim(ward_list *wards, uint64_t limit)
{
    struct survey survey = survey_wards(wards);
    /* What is being written or packed will shrink, and must not crowd out all the rest. */
    if (survey.open_size > limit / 4)
        limit += survey.open_size - limit / 4;
    if (survey.size <= limit)
        return;
    candidate_list oldest = list_oldest_first(wards, survey.newest_begin);
    for (size_t i = 0; i < oldest.count && survey.size > limit; i++)
        survey.size -= drop(oldest.items[i].ward, oldest.items[i].number);
    ARRAY_FREE(oldest);
}

bool flight_has_dropped_all(const struct ward *ward)
{
    return ward->has_ended && !ward->segments.count && ward->process->control.dropped_segment;
}
