#include "cli/read/narrowing.h"

#include "cli/launch/job.h"
#include "text/rank_list.h"
#include "views/completeness.h"

enum { PIDS_SHOWN = 8 };

/* With a program, --ranks says which are recorded. */
static const number_set *ranks_of(const struct options *options)
{
    static const number_set all;
    return options->program ? &all : &options->selection.ranks;
}

static bool is_narrowed(const struct options *options)
{
    return options->selection.pids.count || ranks_of(options)->count;
}

static int32_t pid_of(const struct process *process)
{
    return process->control.pid;
}

static int32_t rank_of(const struct process *process)
{
    return process->launch->page.rank;
}

static bool is_wanted(const struct process *process, const void *context)
{
    const struct options *options = context;
    const number_set *pids = &options->selection.pids, *ranks = ranks_of(options);
    return (!pids->count || number_set_has(pids, pid_of(process))) &&
           (!ranks->count || number_set_has(ranks, rank_of(process)));
}

static void text_pids(struct text *text, const struct recording *recording)
{
    size_t count = recording->processes.count;
    text_add(text, count == 1 ? "pid " : "pids ");
    for (size_t i = 0; i < count && i < PIDS_SHOWN; i++)
        text_format(text, "%s%d", i ? ", " : "", pid_of(recording->processes.items[i]));
    if (count > PIDS_SHOWN)
        text_format(text, " and %zu more", count - PIDS_SHOWN);
}

static void text_what_is_there(struct text *text, const struct recording *recording,
                               const struct options *options)
{
    rank_list ranks = {0};
    ARRAY_EACH(process, recording->processes)
        rank_list_add(&ranks, rank_of(*process));
    text_add(text, "; the recording has ");
    if (ranks.count)
        text_ranks(text, &ranks);
    else if (ranks_of(options)->count)
        text_add(text, "no ranks, since no MPI or Slurm job made it");
    if (options->selection.pids.count) {
        text_add(text, ranks.count || ranks_of(options)->count ? "; it has " : "");
        text_pids(text, recording);
    }
    ARRAY_FREE(ranks);
}

static bool refuse(const struct recording *recording, const struct options *options,
                   struct error *error)
{
    struct text text = {0};
    text_add(&text, "no process that made a call matches");
    if (options->selection.pids.count) {
        text_add(&text, " --pid ");
        text_number_set(&text, &options->selection.pids);
    }
    if (ranks_of(options)->count) {
        text_add(&text, " --ranks ");
        text_number_set(&text, ranks_of(options));
    }
    if (recording->processes.count)
        text_what_is_there(&text, recording, options);
    error_set(error, "%.*s", (int)text.size, text.data);
    text_free(&text);
    return false;
}

bool narrowing_apply(struct recording *recording, const struct options *options,
                     struct error *error)
{
    if (!is_narrowed(options))
        return true;
    bool may_have_one = (options->program || options->follows) && recording_is_live(recording);
    ARRAY_EACH(process, recording->processes)
        may_have_one |= is_wanted(*process, options);
    if (!may_have_one)
        return refuse(recording, options, error);
    recording_narrow(recording, is_wanted, options);
    return true;
}

static void warn_of_absent(struct text *out, const struct recording *recording, const char *option,
                           const number_set *set, int32_t (*number_of)(const struct process *))
{
    ARRAY_EACH(range, *set) {
        const number_set one = {range, 1, 1};
        bool is_there = false;
        ARRAY_EACH(process, recording->processes)
            is_there |= number_set_has(&one, number_of(*process));
        if (is_there)
            continue;
        text_begin_message(out, YELLOW, "warning: ");
        text_format(out, "%s ", option);
        text_number_set(out, &one);
        text_add(out, " chose no process");
        text_end_line(out);
    }
}

bool narrowing_explain(const struct recording *recording, const struct options *options,
                       struct text *out, struct error *error)
{
    if (is_narrowed(options) && !recording->processes.count)
        return refuse(recording, options, error);
    warn_of_absent(out, recording, "--pid", &options->selection.pids, pid_of);
    warn_of_absent(out, recording, "--ranks", ranks_of(options), rank_of);
    return true;
}

void narrowing_warn_of_job(const struct options *options, struct text *out)
{
    if (!options->program || job_rank() != 0 || job_size() <= 0)
        return;
    ARRAY_EACH(range, options->selection.ranks) {
        if (range->first < job_size())
            continue;
        text_begin_message(out, YELLOW, "warning: ");
        text_add(out, "--ranks ");
        text_number_set(out, &(number_set){range, 1, 1});
        text_format(out, " records nothing, since the job's last rank is %d\n", job_size() - 1);
    }
}
