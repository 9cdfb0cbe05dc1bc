/* The text of Intel's sycl-trace and sycl-sanitize. docs/sycl-trace.md has its grammar. */
#ifndef VIEWS_SYCL_TRACE_SYCL_TRACE_H
#define VIEWS_SYCL_TRACE_SYCL_TRACE_H

#include "views/view.h"

enum trace_style { TRACE_COMPACT, TRACE_VERBOSE, TRACE_CLASSIC };

/* Shows the calls and notes of `apis`, a list with commas, which it borrows. */
struct view *sycl_trace_view_new(const struct view_options *options, const char *apis,
                                 enum trace_style style);

struct usm_options {
    bool reports_leaks;
    bool is_strict; /* a null kernel argument, which is legal, counts as an error */
    /* Called once an error is written, while its thread may still be waiting. May be NULL. */
    void (*on_error)(void *context, const struct thread *thread);
    void *context;
};

/* Words what `options->checker` finds as `[USM]` messages. That one must see each action first. */
struct view *usm_view_new(const struct view_options *options, struct usm_options usm);
/* The rules that it has no use for, as checker_options wants them. */
uint64_t usm_idle_rules(void);
bool usm_view_saw_leaks(const struct view *view);

#endif
