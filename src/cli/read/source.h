/* What a view reads: a recording, or a program that is run for it. */
#ifndef CLI_READ_SOURCE_H
#define CLI_READ_SOURCE_H

#include "cli/launch/launcher.h"
#include "views/view.h"

struct source_plan {
    const char *command;
    enum view_format format;
    enum stack_level stacks;
    bool is_live;            /* it reads while the program runs */
    bool reads_along;        /* so does it for a long program, only to be done sooner */
    bool takes_any_order;    /* of processes, so a job's are read one after another */
    bool keeps;              /* a temporary recording stays */
    struct checker *checker; /* for --halt-on-error; may be NULL */
};

struct source {
    const struct options *options;
    struct source_plan plan;
    struct text out;
    char *output_path;
    struct launcher launcher;
    struct recording *recording;
    struct sieve *sieve; /* NULL unless a filter chooses among the calls */
    char *filter;        /* its options */
    uint64_t started;    /* when the user began to wait for the view, on CLOCK_MONOTONIC */
    bool was_replayed, was_halted;
};

/* Opens the output and the recording, and starts the program if there is one. Close it either way.
 */
bool source_open(struct source *source, const struct options *options, struct source_plan plan,
                 struct error *error);
/* A recording can be read only once, so each further replay needs it opened anew. The caller closes
 * it. */
struct recording *source_open_again(const struct source *source, struct error *error);
/* Replays all of it, and waits for the program's end. */
void source_replay(struct source *source, struct observer *const *observers, size_t count);
/* Warns of what the recording lacks. Returns the exit status: the program's own if it failed, else
 * `status` unless xputrace itself failed. */
int source_close(struct source *source, int status, struct error *error);

/* Opens, replays and closes, for a command that is one view. */
int source_show(const struct options *options, struct source_plan plan,
                struct view *(*make)(const struct view_options *), struct error *error);
/* The one line for a program of which no call was recorded. */
void source_explain_silence(struct text *out, const struct recording *recording);

#endif
