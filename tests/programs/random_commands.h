/* What random_commands.c shares with its generated call sites. */
#pragma once

#include <CL/cl.h>

#include <string.h>

enum { MOST = 100, SIZE = 1024 };

struct step {
    char word[16];
    size_t queue, blocking, from, from_offset, to, to_offset, size;
    cl_uint count;
    cl_event list[MOST];
};

typedef cl_int site(const struct step *s, cl_command_queue on, cl_event *done);

extern site *const sites[MOST];
extern cl_mem memory[MOST];
extern char host[MOST * SIZE];

static inline int is(const struct step *step, const char *word)
{
    return strcmp(step->word, word) == 0;
}

#define ORDER s->count, s->count ? s->list : NULL, done

/* Findings fold by source line, so command N is enqueued by a function of its own, site_N. The
 * test writes a file with one of these a line, and the table `sites`. */
#define SITE(n)                                                                             \
    static cl_int site_##n(const struct step *s, cl_command_queue on, cl_event *done)       \
    {                                                                                       \
        cl_mem from = memory[s->from], to = memory[s->to];                                  \
        if (is(s, "write"))                                                                 \
            return clEnqueueWriteBuffer(on, to, s->blocking, s->to_offset, s->size,         \
                                        host + s->from_offset, ORDER);                      \
        if (is(s, "read"))                                                                  \
            return clEnqueueReadBuffer(on, from, s->blocking, s->from_offset, s->size,      \
                                       host + s->to_offset, ORDER);                         \
        if (is(s, "copy"))                                                                  \
            return clEnqueueCopyBuffer(on, from, to, s->from_offset, s->to_offset, s->size, \
                                       ORDER);                                              \
        if (is(s, "fill"))                                                                  \
            return clEnqueueFillBuffer(on, to, "x", 1, s->to_offset, s->size, ORDER);       \
        if (is(s, "marker"))                                                                \
            return clEnqueueMarkerWithWaitList(on, ORDER);                                  \
        return clEnqueueBarrierWithWaitList(on, ORDER);                                     \
    }
