#include "format/atp/lines.h"

#include <ctype.h>

/* The quote that ends the string which begins at `at`: the first that a separator follows. */
static const char *skip_string(const char *at, const char *end, bool is_wide)
{
    const char *last = NULL;
    while (++at < end) {
        if (*at != '"')
            continue;
        struct slice rest = {at + 1, end};
        last = at;
        if (slice_starts(rest, " /* original value of ") ||
            (!is_wide && at + 1 < end && strchr(";],}", at[1])))
            break;
    }
    return last ? last : end - 1;
}

/* Up to the separator, outside strings, brackets and comments. A comment ends the piece. */
static struct slice take_piece(struct slice *rest, char separator, bool is_wide)
{
    const char *at = rest->at, *comment = NULL;
    for (size_t depth = 0; at < rest->end && (depth || *at != separator); at++) {
        if (*at == '"') {
            at = skip_string(at, rest->end, is_wide);
        } else if (*at == '[' || *at == '{') {
            depth++;
        } else if (depth && (*at == ']' || *at == '}')) {
            depth--;
        } else if (*at == '/' && slice_starts((struct slice){at, rest->end}, "/*")) {
            const char *close = slice_find((struct slice){at, rest->end}, "*/");
            comment = comment ? comment : at;
            at = close ? close + 1 : rest->end - 1;
        }
    }
    struct slice piece = {rest->at, comment ? comment : at};
    rest->at = at < rest->end ? at + 1 : at;
    return slice_trim(piece);
}

struct slice lines_take_item(struct slice *rest)
{
    return take_piece(rest, ',', false);
}

static void split_arguments(struct call_line *call, bool is_wide)
{
    struct slice rest = call->inside;
    for (call->count = 0; slice_size(rest) && call->count < CALL_ARGUMENT_LIMIT; call->count++)
        call->arguments[call->count] = take_piece(&rest, ';', is_wide);
}

void lines_widen_string(struct call_line *call)
{
    split_arguments(call, true);
}

static uint64_t count_repeats(struct slice inside)
{
    uint64_t count;
    if (!slice_ends(inside, " consecutive calls*/"))
        return 0;
    slice_take_field(&inside, '*');
    return slice_number(slice_take_word(&inside), &count) && count ? count - 1 : 0;
}

const char *lines_read_call(struct slice line, struct call_line *call)
{
    const char *open = slice_find(line, "(");
    if (!open || !slice_ends(line, ")"))
        return "a call should be here, as RESULT = NAME ( ARGUMENTS )";
    struct slice head = {line.at, open};
    call->result = slice_find(head, "=") ? slice_take_field(&head, '=') : slice_of("");
    call->name = slice_trim(head);
    if (!slice_is_name(call->name) ||
        !(slice_starts(call->name, "cl") || slice_starts(call->name, "hsa_")))
        return "the call has no name of OpenCL or HSA";
    call->inside = slice_trim((struct slice){open + 1, line.end - 1});
    call->repeats = count_repeats(call->inside);
    split_arguments(call, false);
    return NULL;
}

static bool take_number(struct slice *rest, uint64_t *number)
{
    return slice_number(slice_take_word(rest), number);
}

/* So that no difference or sum of two overflows. */
static bool is_time(uint64_t time)
{
    return time < UINT64_C(1) << 61;
}

static bool take_time(struct slice *rest, uint64_t *time)
{
    return take_number(rest, time) && is_time(*time);
}

/* A runtime that has no time gives any number. */
static bool take_device_time(struct slice *rest, uint64_t *time)
{
    bool is_number = take_number(rest, time);
    *time = is_time(*time) ? *time : 0;
    return is_number;
}

/* After the device's name comes a kernel's handle, a size or nothing. A long name runs into it. */
static void read_device(struct slice rest, struct time_line *times)
{
    enum { DEVICE_WIDTH = 30 };
    const char *handle = slice_find(rest, "0x"), *digits = rest.end;
    while (digits > rest.at && isdigit((unsigned char)digits[-1]))
        digits--;
    bool has_size = !handle && digits > rest.at &&
                    (isblank((unsigned char)digits[-1]) || digits - rest.at >= DEVICE_WIDTH);
    struct slice launch = {handle, rest.end};
    if (handle && take_number(&launch, &times->kernel))
        times->kernel_name = slice_take_field(&launch, '{');
    if (has_size && !slice_number((struct slice){digits, rest.end}, &times->bytes))
        times->bytes = 0;
    times->device = slice_trim((struct slice){rest.at, handle     ? handle
                                                       : has_size ? digits
                                                                  : rest.end});
}

/* A command is queued during its call, which says how far the device's clock is off. */
static void align_device_times(struct time_line *times, uint64_t queued)
{
    if (!queued || !times->device_begin || (queued >= times->begin && queued <= times->end))
        return;
    times->device_begin += times->begin - queued;
    times->device_end += times->begin - queued;
    if (!is_time(times->device_begin) || !is_time(times->device_end))
        times->device_begin = times->device_end = 0;
}

static bool read_command(struct slice rest, struct time_line *times)
{
    uint64_t queued, other;
    times->is_command = take_number(&rest, &other) && slice_size(slice_take_word(&rest)) &&
                        take_device_time(&rest, &queued) && take_number(&rest, &other) &&
                        take_device_time(&rest, &times->device_begin) &&
                        take_device_time(&rest, &times->device_end) && take_number(&rest, &other) &&
                        take_number(&rest, &times->queue) && take_number(&rest, &other) &&
                        take_number(&rest, &other);
    if (!times->is_command)
        return false;
    read_device(slice_trim(rest), times);
    align_device_times(times, queued);
    return true;
}

/* A long name runs into the next column. */
static bool take_name(struct slice *rest, struct slice name)
{
    *rest = slice_trim(*rest);
    if (slice_size(*rest) < slice_size(name) || memcmp(rest->at, name.at, slice_size(name)) != 0)
        return false;
    rest->at += slice_size(name);
    return !slice_size(*rest) || !(isalpha((unsigned char)*rest->at) || *rest->at == '_');
}

const char *lines_read_times(struct slice line, struct slice name, struct time_line *times)
{
    uint64_t id;
    *times = (struct time_line){0};
    if (!take_number(&line, &id) || !take_name(&line, name))
        return "these times are not of the function that the thread called at this point";
    if (!take_time(&line, &times->begin) || !take_time(&line, &times->end))
        return "the call's start and end should follow its name";
    if (!slice_size(line))
        return NULL;
    if (slice_starts(name, "cl"))
        return read_command(line, times) ? NULL : "the command's columns are not all there";
    return take_device_time(&line, &times->device_begin) &&
                   take_device_time(&line, &times->device_end)
               ? NULL
               : "the copy's start and end should follow those of its call";
}

static struct slice without_parameters(struct slice symbol)
{
    size_t depth = 0;
    for (const char *at = symbol.end; slice_ends(symbol, ")") && --at > symbol.at;) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return (struct slice){symbol.at, at};
    }
    return symbol;
}

const char *lines_read_site(struct slice line, struct slice name, struct site_line *site)
{
    *site = (struct site_line){0};
    if (!take_name(&line, name))
        return "this site is not of the function that the thread called at this point";
    struct slice symbol = slice_take_word(&line), number = slice_take_word(&line), sum = symbol;
    if (slice_starts(symbol, "0x") && slice_number(slice_take_field(&sum, '+'), &site->address))
        return NULL;
    site->function = without_parameters(symbol);
    site->file = slice_trim(line);
    return !slice_size(number) || slice_number(number, &site->line)
               ? NULL
               : "a line's number should follow the caller's name";
}

const char *lines_read_marker(struct slice line, struct marker_line *marker)
{
    struct slice verb = slice_take_word(&line);
    *marker = (struct marker_line){.is_end = !slice_is(verb, "clBeginPerfMarker")};
    if (marker->is_end && !slice_is(verb, "clEndPerfMarker") &&
        !slice_is(verb, "clEndPerfMarkerEx"))
        return "clBeginPerfMarker or clEndPerfMarker should be here";
    if (!marker->is_end)
        marker->name = slice_take_word(&line);
    if (!take_time(&line, &marker->time))
        return "the marker has no time";
    if (marker->is_end)
        marker->name = slice_take_word(&line);
    marker->group = slice_trim(line);
    return NULL;
}

const char *lines_read_dispatch(struct slice line, struct dispatch_line *dispatch)
{
    *dispatch = (struct dispatch_line){0};
    const char *type = slice_find(line, " HSA_PACKET_TYPE_");
    if (type && !slice_starts((struct slice){type, line.end}, " HSA_PACKET_TYPE_KERNEL_DISPATCH"))
        return NULL;
    uint64_t handle;
    dispatch->kernel = slice_take_word(&line);
    if (!take_number(&line, &handle) || !take_device_time(&line, &dispatch->begin) ||
        !take_device_time(&line, &dispatch->end))
        return "a kernel's name, handle, start and end should be here";
    dispatch->agent_name = slice_take_word(&line);
    struct slice agent = slice_take_word(&line);
    slice_unwrap(&agent, "{}");
    return slice_number(slice_take_field(&agent, ','), &dispatch->agent) &&
                   take_number(&line, &dispatch->queue)
               ? NULL
               : "the dispatch's agent and queue should follow its times";
}
