/* A view watches a replay and writes text. Each is listed in the table of its command. It
 * shows no call that `is_left_out`. */
#ifndef VIEWS_VIEW_H
#define VIEWS_VIEW_H

#include "model/replay.h"
#include "model/selection.h"
#include "rules/checker.h"
#include "text/text.h"

enum view_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_SARIF,
    FORMAT_PERFETTO, /* this and all after it are exports */
    FORMAT_CHROME,
    FORMAT_JSONL,
    FORMAT_SQLITE,
    FORMAT_FOLDED,
    FORMAT_DOT,
    FORMAT_PROGRAMS,
    FORMATS
};

struct view_options {
    struct text *out;
    enum view_format format;
    size_t row_limit;                  /* of each table; 0 for none */
    bool shows_all;                    /* nothing is cut short */
    bool shows_addresses;              /* in place of objects' numbers */
    bool weighs_device;                /* stacks are weighed by the device's time, not the host's */
    const char *path;                  /* of `out`, for a view that writes by name; may be NULL */
    const struct frame_filter *frames; /* for a view that shows source lines */
    const struct selection *selection; /* may be NULL */
    struct checker *checker;           /* for one that shows findings; it sees the same replay */
};

/* The first member of a view's own struct. */
struct view {
    struct observer observer;
    struct view_options options;
    /* Writes what is left, once the replay has ended. May be NULL. */
    void (*finish)(struct view *view, const struct recording *recording);
    void (*free)(struct view *view);
    struct error failure; /* why it could not write, other than to `out` */
};

static inline bool folded_is_shown(const struct folded *folded, struct process_model *process)
{
    return !folded->is_left_out && !space_of(process, folded->function->schema)->is_hidden;
}

struct view *log_view_new(const struct view_options *options);
struct view *jsonl_view_new(const struct view_options *options);
struct view *summary_view_new(const struct view_options *options);
struct view *perfetto_view_new(const struct view_options *options);
struct view *chrome_view_new(const struct view_options *options);
struct view *sqlite_view_new(const struct view_options *options);
struct view *folded_view_new(const struct view_options *options);
struct view *dot_view_new(const struct view_options *options);
struct view *programs_view_new(const struct view_options *options);

#endif
