#include "views/completeness.h"

#include <sys/wait.h>

#include "text/escape.h"
#include "text/numbers.h"
#include "text/rank_list.h"

uint64_t recording_calls(const struct recording *recording)
{
    uint64_t calls = 0;
    ARRAY_EACH(process, recording->processes)
        calls += (*process)->calls;
    return calls;
}

bool recording_has_records(const struct recording *recording)
{
    ARRAY_EACH(process, recording->processes)
        if ((*process)->calls || (*process)->has_notes)
            return true;
    return false;
}

uint64_t recording_lost_calls(const struct recording *recording)
{
    uint64_t lost = 0;
    ARRAY_EACH(process, recording->processes)
        lost += (*process)->control.lost_calls;
    ARRAY_EACH(launch, recording->launches)
        lost += (*launch)->page.lost_calls;
    return lost;
}

uint64_t recording_dropped_calls(const struct recording *recording)
{
    uint64_t dropped = 0;
    ARRAY_EACH(process, recording->processes)
        dropped += (*process)->control.dropped_calls + (*process)->calls_skipped;
    ARRAY_EACH(launch, recording->launches)
        dropped += (*launch)->page.dropped_calls;
    return dropped;
}

static bool has_lost_its_start(const struct recording *recording)
{
    ARRAY_EACH(process, recording->processes)
        if ((*process)->control.dropped_segment)
            return true;
    return recording_dropped_calls(recording) > 0;
}

static bool has_window(const struct recording *recording)
{
    ARRAY_EACH(process, recording->processes)
        if ((*process)->control.flags & PROCESS_LEFT_CALLS_OUT)
            return true;
    return false;
}

bool recording_has_omissions(const struct recording *recording)
{
    return has_lost_its_start(recording) || has_window(recording);
}

static bool has_left_buffer(const struct launch *launch)
{
    return launch->page.buffer_folder[0] && !launch->is_running;
}

bool recording_has_faults(const struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches)
        if ((*launch)->page.failed_attaches || (*launch)->page.obstacle_hides_calls ||
            (*launch)->page.lost_calls || has_left_buffer(*launch))
            return true;
    ARRAY_EACH(process, recording->processes)
        if (!process_is_whole(*process))
            return true;
    return recording->damage.count > 0;
}

bool recording_is_complete(const struct recording *recording)
{
    ARRAY_EACH(process, recording->processes)
        if (process_ending(*process) > ENDING_CALLED_EXIT)
            return false;
    return !recording_has_faults(recording) && !recording_has_omissions(recording) &&
           !recording_is_live(recording);
}

bool recording_is_cut_short(const struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches)
        if (WIFSIGNALED((*launch)->page.wait_status))
            return true;
    return recording_has_faults(recording);
}

void text_ending(struct text *out, const struct process *process)
{
    int signal = WTERMSIG(process->launch->page.wait_status);
    enum process_ending ending = process_ending(process);
    text_format(out, "process %d ", process->control.pid);
    if (process->launch->page.rank >= 0)
        text_format(out, "of rank %d ", process->launch->page.rank);
    if (ending == ENDING_SIGNAL)
        text_format(out, "was killed by signal %d (%s)", signal, strsignal(signal));
    else
        text_add(out, ending == ENDING_STILL_RUNNING ? "is still running"
                      : ending == ENDING_UNSEEN      ? "was killed, or left by _exit or exec"
                                                     : "ended normally");
}

void text_begin_message(struct text *out, enum colour colour, const char *label)
{
    text_add(out, "xputrace: ");
    text_colour(out, colour);
    text_add(out, label);
    text_colour(out, PLAIN);
}

static void warn(struct text *out, const char *first, const char *second)
{
    text_begin_message(out, YELLOW, "warning: ");
    text_safe(out, first);
    text_safe(out, second);
    text_end_line(out);
}

/* Each once, though every rank of a job may have it. */
static void warn_of_problems(struct text *out, const struct recording *recording)
{
    struct map told = {0};
    ARRAY_EACH(process, recording->processes)
        ARRAY_EACH(problem, (*process)->problems)
            if (map_add_string(&told, *problem))
                warn(out, *problem, "");
    map_clear(&told, NULL);
}

static void note_omissions(struct text *out, const struct recording *recording)
{
    if (has_lost_its_start(recording)) {
        uint64_t dropped = recording_dropped_calls(recording);
        text_begin_message(out, BLUE, "note: ");
        text_add(out, "the start of the run was dropped to keep to --max-size: ");
        text_count(out, dropped);
        text_format(out, " call%s", plural(dropped));
        text_end_line(out);
    }
    if (has_window(recording) && !recording_has_records(recording)) {
        warn(out, "the program made no call inside the chosen window, so none was recorded", "");
    } else if (has_window(recording)) {
        text_begin_message(out, BLUE, "note: ");
        text_add(out, "calls outside the chosen window were not recorded");
        text_end_line(out);
    }
}

void text_notices(struct text *out, const struct recording *recording)
{
    struct map told = {0};
    note_omissions(out, recording);
    ARRAY_EACH(process, recording->processes) {
        ARRAY_EACH(notice, (*process)->notices) {
            if (!map_add_string(&told, *notice))
                continue;
            text_begin_message(out, BLUE, "note: ");
            text_safe(out, *notice);
            text_end_line(out);
        }
    }
    map_clear(&told, NULL);
}

static void warn_of_losses(struct text *out, const struct recording *recording)
{
    uint64_t lost = recording_lost_calls(recording);
    bool has_lost_exit = false;
    int cause = 0;
    ARRAY_EACH(process, recording->processes) {
        cause = cause ? cause : (*process)->control.loss_errno;
        has_lost_exit |= (*process)->control.flags & PROCESS_LOST_EXIT;
    }
    ARRAY_EACH(launch, recording->launches)
        cause = cause ? cause : (*launch)->page.attach_errno;
    if (!lost && !has_lost_exit)
        return;
    char *what = lost ? memory_format("%lu call%s could not be recorded: ", lost, plural(lost))
                      : memory_string("the end of a call could not be recorded: ");
    warn(out, what, cause ? strerror(cause) : "a signal handler interrupted the recorder");
    free(what);
}

/* What one or more launches have to say. */
struct warning {
    char *text;
    rank_list ranks;
};

/* Takes the text. */
static void add_warning(struct map *warnings, const struct launch *launch, char *text)
{
    struct warning **warning = (struct warning **)map_slot_string(warnings, text);
    if (*warning)
        free(text);
    else
        *(*warning = NEW(struct warning)) = (struct warning){.text = text};
    rank_list_add(&(*warning)->ranks, launch->page.rank);
}

static char *describe_buffer(const struct recording *recording, const struct launch_page *page)
{
    return memory_format("the last calls may be only on %s, since %s; there, `cp -r %s/. %s` adds "
                         "them",
                         page->host,
                         page->state == LAUNCH_ENDED
                             ? "a process outlived xputrace, or they could not be moved"
                             : "xputrace was killed",
                         page->buffer_folder, recording->path);
}

static void warn_of_launches(struct text *out, const struct recording *recording)
{
    struct map warnings = {0};
    ARRAY_EACH(launch, recording->launches) {
        const struct launch_page *page = &(*launch)->page;
        if (page->failed_attaches)
            add_warning(
                &warnings, *launch,
                memory_format("a process could not make its files, and was not recorded: %s",
                              strerror(page->attach_errno)));
        if (page->obstacle_hides_calls)
            add_warning(&warnings, *launch, memory_string(page->obstacle));
        if (has_left_buffer(*launch))
            add_warning(&warnings, *launch, describe_buffer(recording, page));
    }
    ARRAY_EACH(process, recording->processes) {
        const struct launch *launch = (*process)->launch;
        if ((*process)->is_running && !launch->is_running && launch->page.drops_start)
            add_warning(&warnings, launch,
                        memory_string("a process has outlived xputrace, so --max-size no longer "
                                      "limits its recording"));
    }
    struct warning *warning;
    MAP_EACH(warning, &warnings) {
        struct text ranks = {0};
        if (warning->ranks.count) {
            text_ranks(&ranks, &warning->ranks);
            text_add(&ranks, ": ");
        }
        text_char(&ranks, '\0');
        warn(out, ranks.data, warning->text);
        text_free(&ranks);
        ARRAY_FREE(warning->ranks);
        free(warning->text);
    }
    map_clear(&warnings, free);
}

void text_faults(struct text *out, const struct recording *recording)
{
    warn_of_launches(out, recording);
    warn_of_problems(out, recording);
    warn_of_losses(out, recording);
    ARRAY_EACH(damage, recording->damage)
        warn(out, "the recording is damaged: ", *damage);
}
