/* HSA starts a kernel by a packet in a queue, not by a call, and a trace does not say which thread
 * wrote it or when. So each is a call that takes no time, at the kernel's start, on thread 0. */
#include "format/atp/conversion.h"

struct moment {
    uint64_t time;
    size_t dispatch;
    bool is_end;
};

struct dispatch {
    struct dispatch_line line;
    uint64_t sequence;
};

static int compare_moments(const void *first, const void *second)
{
    const struct moment *a = first, *b = second;
    return a->time != b->time           ? COMPARE(a->time, b->time)
           : a->dispatch != b->dispatch ? COMPARE(a->dispatch, b->dispatch)
                                        : COMPARE(a->is_end, b->is_end);
}

/* The file has a queue's index, or in old versions its handle; a number of ours stands for both. */
static uint64_t find_queue(struct conversion *conversion, struct map *queues,
                           const struct dispatch_line *line)
{
    const uint64_t key[] = {line->agent, line->queue};
    void **slot = map_slot(queues, key, sizeof key);
    if (!*slot) {
        char *name = slice_decode(line->agent_name);
        *slot = (void *)map_count(queues);
        conversion_note(conversion, ATP_HSA, "queue_facts", line->begin,
                        (struct field[]){{.number = (uintptr_t)*slot}, {.string = name}});
        free(name);
    }
    return (uintptr_t)*slot;
}

static void write_moment(struct conversion *conversion, struct map *queues,
                         struct dispatch *dispatch, const struct moment *moment)
{
    const struct dialect *hsa = &conversion->dialects[ATP_HSA];
    const struct dispatch_line *line = &dispatch->line;
    struct encoder *encoder = &conversion->encoder;
    char *kernel = slice_decode(line->kernel);
    if (moment->is_end) {
        conversion_note(conversion, ATP_HSA, "kernel_times", moment->time,
                        (struct field[]){{.number = dispatch->sequence},
                                         {.number = line->begin},
                                         {.number = line->end},
                                         {.string = kernel}});
    } else {
        const struct function *packet = dialect_function(hsa, slice_of("kernel_dispatch_packet"));
        uint64_t queue = find_queue(conversion, queues, line);
        encoder_fields(encoder, packet, (struct field[]){{.number = queue}, {.string = kernel}});
        dispatch->sequence = writer_call(&conversion->writer, dialect_kind(hsa, packet),
                                         line->begin, &encoder->entry, line->begin, &encoder->exit);
    }
    free(kernel);
}

bool dispatches_convert(struct conversion *conversion, struct block block)
{
    ARRAY(struct dispatch) dispatches = {0};
    ARRAY(struct moment) moments = {0};
    struct map queues = {0};
    const char *fault = NULL;
    struct dispatch_line line;
    for (struct slice text;
         block_next(&block, &text) && !(fault = lines_read_dispatch(text, &line));) {
        if (!line.begin)
            continue;
        ARRAY_PUSH(moments, (struct moment){line.begin, dispatches.count, false});
        ARRAY_PUSH(moments, (struct moment){line.end > line.begin ? line.end : line.begin,
                                            dispatches.count, true});
        ARRAY_PUSH(dispatches, (struct dispatch){line, 0});
    }
    ARRAY_SORT(moments, compare_moments);
    writer_begin_thread(&conversion->writer, 0);
    ARRAY_EACH(moment, moments)
        write_moment(conversion, &queues, &dispatches.items[moment->dispatch], moment);
    writer_end_thread(&conversion->writer);
    ARRAY_FREE(dispatches);
    ARRAY_FREE(moments);
    map_clear(&queues, NULL);
    return !fault || outline_excuse(&conversion->outline, &block, fault, conversion->error);
}
