/* Frames each call as sycl-trace does: its name at the entry, and its result at the exit. */
#include <stdio.h>

#include "base/list.h"
#include "text/escape.h"
#include "views/sycl_trace/parts.h"

enum api { API_UR, API_SYCL, API_LEVEL_ZERO, API_CUDA, APIS };

static const struct {
    const char *name, *tag;
    const char *classic_refusal;
} api_rows[APIS] = {
    [API_UR] = {"ur", "UR", NULL},
    [API_SYCL] = {"sycl", "SYCL", "Classic output is not supported yet for SYCL API\n"},
    [API_LEVEL_ZERO] = {"level-zero", "L0", "Classic output is unsupported for Level Zero\n"},
    [API_CUDA] = {"cuda", "CU", "Classic output is unsupported for CUDA\n"},
};

struct trace {
    struct view view;
    enum trace_style style;
    bool is_chosen[APIS];
    bool has_begun[APIS];
    int64_t level_zero_since;
    struct sycl_notes notes;
    struct site_memory sites;
    uint32_t site; /* of the last entry */
};

/* APIS if the call is not shown. */
static enum api api_of(const struct trace *trace, const struct call *call)
{
    enum api api = 0;
    while (api < APIS && strcmp(api_rows[api].name, call->function->schema->api) != 0)
        api++;
    bool is_fact = call->function->is_note && api != API_SYCL;
    return api < APIS && trace->is_chosen[api] && !is_fact ? api : APIS;
}

static void begin_api(struct trace *trace, enum api api, const struct call *call)
{
    if (trace->has_begun[api])
        return;
    trace->has_begun[api] = true;
    if (api == API_LEVEL_ZERO)
        trace->level_zero_since = call->begin;
    if (trace->style == TRACE_CLASSIC && api_rows[api].classic_refusal) {
        text_flush(trace->view.options.out);
        fputs(api_rows[api].classic_refusal, stderr);
    }
}

static void write_heading(const struct trace *trace, enum api api, const struct call *call,
                          const char *margin)
{
    struct text *out = trace->view.options.out;
    struct site site = site_find(call_table(call), trace->site);
    if (trace->style == TRACE_VERBOSE) {
        text_format(out, "%s[%s:TID %d:", margin, api_rows[api].tag, call->thread->tid);
        text_site(out, site);
        text_format(out, "]\n%s", margin);
    } else if (trace->style == TRACE_CLASSIC && api == API_UR) {
        text_add(out, "---> ");
    } else {
        text_format(out, "%s[%s] ", margin, api_rows[api].tag);
    }
    text_safe(out, call->function->name);
    text_add(out, "(\n");
}

/* Once Level Zero is in use, braces hold the calls that Unified Runtime makes of it. */
static bool has_braces(const struct trace *trace, const struct call *call)
{
    return trace->style != TRACE_CLASSIC && call->begin > trace->level_zero_since;
}

static const char *margin_of(const struct trace *trace, const struct call *call)
{
    return call->is_beneath && trace->is_chosen[API_UR] ? "*  " : "";
}

static void enter_native(struct trace *trace, enum api api, const struct call *call)
{
    const char *margin = margin_of(trace, call);
    begin_api(trace, api, call);
    write_heading(trace, api, call, margin);
    native_write_arguments(trace->view.options.out, call, margin);
}

/* Unified Runtime tries each driver at its start. Of one that is not there, nothing is shown. */
static bool may_be_probe(const struct trace *trace, enum api api, const struct call *call)
{
    return call->is_beneath && !trace->has_begun[api];
}

static void before(struct observer *observer, const struct action *action)
{
    struct trace *trace = (struct trace *)observer;
    struct text *out = trace->view.options.out;
    const struct call *call = action->call;
    enum api api = api_of(trace, call);
    trace->site = site_memory_see(&trace->sites, call);
    if (api == API_SYCL) {
        begin_api(trace, api, call);
        sycl_write_note(&trace->notes, out, call, trace->style == TRACE_VERBOSE);
    } else if (api == API_UR) {
        write_heading(trace, api, call, "");
        text_add(out, has_braces(trace, call) ? " {\n" : "");
    } else if (api != APIS && !may_be_probe(trace, api, call)) {
        enter_native(trace, api, call);
    }
}

static void leave_ur(const struct trace *trace, const struct call *call)
{
    struct text *out = trace->view.options.out;
    text_add(out, has_braces(trace, call) ? "} " : trace->style == TRACE_CLASSIC ? "" : " ");
    ur_write_arguments(out, call);
    text_add(out, ")\n---> ");
    ur_write_result(out, call);
    text_char(out, '\n');
    text_end_line(out);
}

static void leave_native(struct trace *trace, enum api api, const struct call *call)
{
    struct text *out = trace->view.options.out;
    const char *margin = margin_of(trace, call);
    if (may_be_probe(trace, api, call)) {
        if (call->failed)
            return;
        enter_native(trace, api, call);
    }
    text_format(out, "%s) ---> ", margin);
    native_write_result(out, call, trace->style == TRACE_VERBOSE);
    text_format(out, "\n%s", margin);
    text_end_line(out);
}

static void after(struct observer *observer, const struct action *action)
{
    struct trace *trace = (struct trace *)observer;
    const struct call *call = action->call;
    enum api api = call->has_returned ? api_of(trace, call) : APIS;
    if (api == API_UR)
        leave_ur(trace, call);
    else if (api == API_LEVEL_ZERO || api == API_CUDA)
        leave_native(trace, api, call);
}

static void trace_free(struct view *view)
{
    sycl_notes_free(&((struct trace *)view)->notes);
    site_memory_free(&((struct trace *)view)->sites);
    free(view);
}

struct view *sycl_trace_view_new(const struct view_options *options, const char *apis,
                                 enum trace_style style)
{
    struct trace *trace = NEW(struct trace);
    trace->view =
        (struct view){.observer = {.depth = MODEL_CALLS, .before = before, .after = after},
                      .options = *options,
                      .free = trace_free};
    trace->style = style;
    trace->level_zero_since = INT64_MAX;
    for (enum api api = 0; api < APIS; api++)
        trace->is_chosen[api] = list_contains(apis, ',', api_rows[api].name);
    return &trace->view;
}
