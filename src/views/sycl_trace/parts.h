/* What the files of this folder share. Private to it. */
#ifndef VIEWS_SYCL_TRACE_PARTS_H
#define VIEWS_SYCL_TRACE_PARTS_H

#include "views/sycl_trace/sycl_trace.h"

#define UNKNOWN_PLACE "<unknown>"

/* A location that the runtime gave. Either string may be NULL; the process's table owns them. */
struct site {
    const char *function, *file;
    uint32_t line;
};

struct site site_find(struct table *table, uint32_t number);
/* `FILE:LINE`, with Intel's words for what is missing. */
void text_site(struct text *out, struct site site);
/* A call that has no site of its own takes that of a note before it on its thread: of the task that
 * it is part of, or of a fact that the hook stored on its way into the call. All zero at first. */
struct site_memory {
    struct map threads;
};

/* Must see every call and note at its entry. Returns its site's number, or 0. */
uint32_t site_memory_see(struct site_memory *memory, const struct call *call);
void site_memory_free(struct site_memory *memory);

/* As text_safe_bytes, but a message or a build log keeps its lines and tabs. */
void text_safe_lines(struct text *out, struct span bytes);

/* `.name = value, …`, once a Unified Runtime call has returned. */
void ur_write_arguments(struct text *out, const struct call *call);
void ur_write_result(struct text *out, const struct call *call);

/* A line for each argument of a Level Zero or CUDA call, after `margin`. */
void native_write_arguments(struct text *out, const struct call *call, const char *margin);
void native_write_result(struct text *out, const struct call *call, bool is_verbose);

/* What the SYCL runtime's notes leave for later ones. All zero at first. */
struct sycl_notes {
    struct map metadata; /* by process and node: its lines, until its task has ended */
};

void sycl_write_note(struct sycl_notes *notes, struct text *out, const struct call *note,
                     bool is_verbose);
void sycl_notes_free(struct sycl_notes *notes);

#endif
