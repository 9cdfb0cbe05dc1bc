/* Joins a thread's records, which lie in up to four sections, in order of time. */
#include "format/atp/conversion.h"

/* A command's times, which are noted once it has ended. */
struct device_times {
    uint64_t sequence, begin, end, bytes, direction;
};

struct thread_work {
    struct conversion *conversion;
    enum atp_api api;
    struct block times, sites;
    uint64_t now;
    ARRAY(struct marker_line) markers;
    ARRAY(struct device_times) commands;
    size_t markers_noted, commands_noted;
    struct map described; /* queues and images */
};

static bool excuse(struct thread_work *work, struct block *block, const char *cause)
{
    return outline_excuse(&work->conversion->outline, block, cause, work->conversion->error);
}

/* An end has no group of its own, or else it renames its begin. */
static void pair_markers(struct marker_line *begin, struct marker_line *end)
{
    if (slice_size(end->name))
        begin->name = end->name;
    if (slice_size(end->group))
        begin->group = end->group;
    end->group = begin->group;
}

static bool read_markers(struct thread_work *work, struct block block)
{
    ARRAY(size_t) open = {0};
    const char *fault = NULL;
    struct marker_line marker;
    for (struct slice line;
         block_next(&block, &line) && !(fault = lines_read_marker(line, &marker));) {
        if (marker.is_end && !open.count)
            continue;
        if (marker.is_end)
            pair_markers(&work->markers.items[open.items[--open.count]], &marker);
        else
            ARRAY_PUSH(open, work->markers.count);
        ARRAY_PUSH(work->markers, marker);
    }
    ARRAY_FREE(open);
    return !fault || excuse(work, &block, fault);
}

static void note_marker(struct thread_work *work, const struct marker_line *marker)
{
    char *name = slice_decode(marker->name), *group = slice_decode(marker->group);
    const struct field fields[] = {{.string = name}, {.string = group}};
    work->now = marker->time > work->now ? marker->time : work->now;
    conversion_note(work->conversion, DIALECT_MARKERS, marker->is_end ? "pop" : "push", work->now,
                    fields + marker->is_end);
    free(name);
    free(group);
}

static void note_command(struct thread_work *work, const struct device_times *times, uint64_t limit)
{
    if (times->end > work->now)
        work->now = times->end < limit ? times->end : limit;
    conversion_note(work->conversion, work->api, "device_times", work->now,
                    (struct field[]){{.number = work->conversion->writer.header.thread},
                                     {.number = times->sequence},
                                     {.number = times->begin},
                                     {.number = times->end},
                                     {.number = times->bytes},
                                     {.number = times->direction}});
}

/* One time that cannot be right must not hold up all those behind it for good. */
static void catch_up(struct thread_work *work, uint64_t time)
{
    enum { WAITING_LIMIT = 1 << 17 };
    while (work->markers_noted < work->markers.count &&
           work->markers.items[work->markers_noted].time <= time)
        note_marker(work, &work->markers.items[work->markers_noted++]);
    while (work->commands_noted < work->commands.count &&
           (work->commands.items[work->commands_noted].end <= time ||
            work->commands.count - work->commands_noted > WAITING_LIMIT))
        note_command(work, &work->commands.items[work->commands_noted++], time);
    if (work->commands_noted == work->commands.count)
        work->commands_noted = work->commands.count = 0;
}

static bool is_integrated(struct slice device)
{
    static const char *const names[] = {
        "BeaverCreek", "WinterPark", "Loveland", "Devastator", "Scrapper", "Kalindi",
        "Mullins",     "Spectre",    "Spooky",   "Carrizo",    "Bristol",  "Stoney",
        "gfx801",      "gfx810",     "gfx902",   "gfx903",     "gfx909"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_starts(device, names[i]))
            return true;
    return false;
}

/* Whether the thread has not said this of the handle yet. A handle may be used again. */
static bool is_news(struct thread_work *work, uint64_t handle)
{
    void **slot = map_slot_number(&work->described, handle);
    return !*slot && (*slot = work);
}

static void describe_queue(struct thread_work *work, const struct time_line *times)
{
    enum { TYPE_CPU = 2, TYPE_GPU = 4 };
    if (!slice_size(times->device) || !is_news(work, times->queue))
        return;
    bool is_cpu = slice_find(times->device, "CPU");
    char *name = slice_decode(times->device);
    conversion_note(work->conversion, ATP_OPENCL, "queue_facts", times->begin,
                    (struct field[]){{.number = times->queue},
                                     {.number = is_cpu ? TYPE_CPU : TYPE_GPU},
                                     {.number = 0},
                                     {.number = is_cpu || is_integrated(times->device)},
                                     {.string = name}});
    free(name);
}

static void describe_kernel(struct thread_work *work, const struct time_line *times)
{
    if (!slice_size(times->kernel_name))
        return;
    bool was_returned = handles_know(&work->conversion->encoder.handles, times->kernel);
    char *name = slice_decode(times->kernel_name);
    conversion_note(
        work->conversion, ATP_OPENCL, "kernel_name", times->begin,
        (struct field[]){{.number = times->kernel}, {.string = name}, {.number = !was_returned}});
    free(name);
}

/* A pixel's size follows from the bytes that a command moved. */
static void describe_images(struct thread_work *work, const struct function *function,
                            const struct call_line *call, const struct time_line *times)
{
    const struct member *region = members_find(&function->params, "region");
    if (!region || call->count != function->params.count)
        return;
    struct slice sizes = call->arguments[region->index];
    uint64_t pixel = slice_unwrap(&sizes, "[]") ? times->bytes : 0, number;
    while (slice_size(sizes))
        pixel = slice_number(lines_take_item(&sizes), &number) && number ? pixel / number : 0;
    ARRAY_EACH(param, function->params)
        if (pixel && slice_ends(slice_of(param->name), "image") &&
            slice_number(call->arguments[param->index], &number) && is_news(work, number))
            conversion_note(work->conversion, ATP_OPENCL, "image_facts", times->begin,
                            (struct field[]){{.number = number}, {0}, {.number = pixel}});
}

/* Of an HSA copy. Only an agent's name says that it is a GPU; without one, nothing is claimed. */
static void describe_copy(struct device_times *times, const struct call_line *call)
{
    enum { TO_DEVICE, TO_HOST, BETWEEN_DEVICES };
    bool is_from_device = false, is_to_device = false;
    uint64_t bytes = 0;
    for (size_t i = 0; i < call->count; i++) {
        struct slice value = call->arguments[i], name = dialect_take_name(&value);
        is_from_device |= slice_is(name, "src_agent") && slice_find(value, "gfx");
        is_to_device |= slice_is(name, "dst_agent") && slice_find(value, "gfx");
        if (slice_is(name, "size") && !slice_number(value, &bytes))
            bytes = 0;
    }
    times->bytes = is_from_device || is_to_device ? bytes : 0;
    times->direction = !is_from_device ? TO_DEVICE : is_to_device ? BETWEEN_DEVICES : TO_HOST;
}

static uint32_t store_name(struct writer *writer, struct slice text)
{
    char *name = slice_decode(text);
    uint32_t number = *name ? writer_text(writer, TABLE_BYTES, name) : 0;
    free(name);
    return number;
}

static bool add_site(struct thread_work *work, struct slice name)
{
    struct writer *writer = &work->conversion->writer;
    struct slice line;
    struct site_line site;
    if (!block_next(&work->sites, &line))
        return true;
    const char *fault = lines_read_site(line, name, &site);
    if (fault)
        return excuse(work, &work->sites, fault);
    if (site.address) {
        /* A stack has the address after the call. */
        const uint64_t stack[] = {false, site.address + 1};
        writer_annotate(writer, RECORD_STACK,
                        writer_entry(writer, TABLE_STACK, stack, sizeof stack));
    } else if (site.line) {
        struct table_site entry = {store_name(writer, site.function), store_name(writer, site.file),
                                   site.line, 0};
        writer_annotate(writer, RECORD_SITE,
                        writer_entry(writer, TABLE_SITE, &entry, sizeof entry));
    }
    return true;
}

/* A call without times comes right after the one before it, and takes none. */
static bool read_times(struct thread_work *work, struct slice name, struct time_line *times)
{
    struct slice line;
    if (block_next(&work->times, &line)) {
        const char *fault = lines_read_times(line, name, times);
        if (!fault && times->end < times->begin && block_is_unfinished(&work->times))
            fault = "its end is cut short";
        if (!fault)
            return true;
        if (!excuse(work, &work->times, fault))
            return false;
    }
    const struct writer *writer = &work->conversion->writer;
    uint64_t time = work->now ? work->now : writer->last_time;
    *times = (struct time_line){.begin = time, .end = time};
    work->conversion->untimed_calls++;
    return true;
}

static void write_call(struct thread_work *work, const struct function *function,
                       const struct call_line *call, const struct time_line *times)
{
    struct conversion *conversion = work->conversion;
    struct encoder *encoder = &conversion->encoder;
    uint32_t kind = dialect_kind(&conversion->dialects[work->api], function);
    work->now = times->end > times->begin ? times->end : times->begin;
    struct device_times command = {.begin = times->device_begin, .end = times->device_end};
    command.sequence = writer_call(&conversion->writer, kind, times->begin, &encoder->entry,
                                   work->now, &encoder->exit);
    if (call->repeats)
        writer_count(&conversion->writer, kind, encoder->status, call->repeats);
    if (!encoder->status)
        handles_follow(&encoder->handles, function, call);
    uint64_t made;
    if (slice_number(call->result, &made))
        map_remove(&work->described, &made, sizeof made);
    if (!command.begin || encoder->status)
        return;
    if (work->api == ATP_HSA)
        describe_copy(&command, call);
    ARRAY_PUSH(work->commands, command);
}

static bool convert_call(struct thread_work *work, struct block *calls, struct slice line)
{
    struct conversion *conversion = work->conversion;
    const struct dialect *dialect = &conversion->dialects[work->api];
    struct call_line call;
    struct time_line times;
    struct error cause;
    const char *fault = lines_read_call(line, &call);
    const struct function *function = fault ? NULL : dialect_function(dialect, call.name);
    if (!function)
        return excuse(work, calls, fault ? fault : "the file changed while it was read");
    if (!read_times(work, call.name, &times))
        return false;
    catch_up(work, times.begin);
    if (times.is_command && work->api == ATP_OPENCL) {
        describe_queue(work, &times);
        describe_kernel(work, &times);
        describe_images(work, function, &call, &times);
    }
    if (!encoder_call(&conversion->encoder, dialect, function, &call, &cause))
        return excuse(work, calls, cause.message);
    if (!add_site(work, call.name))
        return false;
    write_call(work, function, &call, &times);
    return true;
}

bool thread_convert(struct conversion *conversion, struct block calls)
{
    struct outline *outline = &conversion->outline;
    struct thread_work work = {.conversion = conversion,
                               .api = calls.api,
                               .times = outline_take(outline, SECTION_TIMES, calls.api, calls.tid),
                               .sites = outline_take(outline, SECTION_SITES, calls.api, calls.tid)};
    conversion->encoder.handles.tid = calls.tid;
    writer_begin_thread(&conversion->writer, calls.tid);
    bool is_read =
        read_markers(&work, outline_take(outline, SECTION_MARKERS, calls.api, calls.tid));
    for (struct slice line; is_read && block_next(&calls, &line);)
        is_read = convert_call(&work, &calls, line);
    catch_up(&work, UINT64_MAX);
    writer_end_thread(&conversion->writer);
    ARRAY_FREE(work.markers);
    ARRAY_FREE(work.commands);
    map_clear(&work.described, NULL);
    return is_read;
}
