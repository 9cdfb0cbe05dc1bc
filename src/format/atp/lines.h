/* The grammar of each kind of record in an .atp file. What these fill in points into the line. Each
 * returns NULL, or why the line is no such record. */
#ifndef FORMAT_ATP_LINES_H
#define FORMAT_ATP_LINES_H

#include "format/atp/slice.h"

enum { CALL_ARGUMENT_LIMIT = 32 };

struct call_line {
    struct slice result, name, inside;
    struct slice arguments[CALL_ARGUMENT_LIMIT];
    size_t count;
    uint64_t repeats; /* the equal polls that were folded into this one */
};

const char *lines_read_call(struct slice line, struct call_line *call);
/* Quotes inside a string are not escaped. This splits the arguments again, with one string from the
 * first quote to the last. */
void lines_widen_string(struct call_line *call);
/* The next item of a list with commas. */
struct slice lines_take_item(struct slice *rest);

struct time_line {
    uint64_t begin, end;
    uint64_t device_begin, device_end; /* 0 if the device did nothing, or was not timed */
    bool is_command;                   /* it has the rest: */
    uint64_t queue, bytes, kernel;
    struct slice device, kernel_name;
};

/* `name` is the call's. */
const char *lines_read_times(struct slice line, struct slice name, struct time_line *times);

struct site_line {
    uint64_t address, line; /* an address, or the others, or nothing */
    struct slice function, file;
};

const char *lines_read_site(struct slice line, struct slice name, struct site_line *site);

struct marker_line {
    bool is_end;
    uint64_t time;
    struct slice name, group; /* an end may have none */
};

const char *lines_read_marker(struct slice line, struct marker_line *marker);

struct dispatch_line {
    struct slice kernel, agent_name; /* both are empty for a packet of another kind */
    uint64_t begin, end, agent, queue;
};

const char *lines_read_dispatch(struct slice line, struct dispatch_line *dispatch);

#endif
