/* What the parts of the conversion share. */
#ifndef FORMAT_ATP_CONVERSION_H
#define FORMAT_ATP_CONVERSION_H

#include "format/atp/encoder.h"
#include "format/atp/outline.h"

enum { DIALECT_MARKERS = ATP_APIS, DIALECTS };

struct conversion {
    struct outline outline;
    struct dialect dialects[DIALECTS];
    struct encoder encoder;
    struct writer writer;
    uint64_t calls[ATP_APIS], untimed_calls;
    size_t threads; /* that have calls */
    struct error *error;
};

/* A note of that dialect, on the thread that is being written. */
void conversion_note(struct conversion *conversion, unsigned dialect, const char *name,
                     uint64_t time, const struct field *fields);

/* Writes one thread: the calls of this block, which may be empty, with their times, sites and
 * markers. */
bool thread_convert(struct conversion *conversion, struct block calls);
/* Writes HSA's dispatches, as a thread of their own. */
bool dispatches_convert(struct conversion *conversion, struct block block);

#endif
