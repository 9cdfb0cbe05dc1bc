/* A view watches a replay and writes text. Each is listed in the table of its command. */
#ifndef VIEWS_VIEW_H
#define VIEWS_VIEW_H

#include "model/replay.h"
#include "text/text.h"

enum view_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_SARIF, FORMAT_JSONL };

struct view_options {
    struct text *out;
    enum view_format format;
    size_t row_limit;     /* of each table; 0 for none */
    bool shows_all;       /* nothing is cut short */
    bool shows_addresses; /* in place of objects' numbers */
};

/* The first member of a view's own struct. */
struct view {
    struct observer observer;
    struct view_options options;
    /* Writes what is left, once the replay has ended. May be NULL. */
    void (*finish)(struct view *view, const struct recording *recording);
    void (*free)(struct view *view);
};

struct view *log_view_new(const struct view_options *options);
struct view *jsonl_view_new(const struct view_options *options);
struct view *summary_view_new(const struct view_options *options);

#endif
