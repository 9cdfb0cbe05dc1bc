#include "views/completeness.h"

#include <sys/wait.h>

#include "text/escape.h"
#include "text/numbers.h"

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
    return lost;
}

bool recording_has_faults(const struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches)
        if ((*launch)->page.failed_attaches || (*launch)->page.obstacle_hides_calls)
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
    return !recording_has_faults(recording) && !recording_is_live(recording);
}

void text_ending(struct text *out, const struct process *process)
{
    int signal = WTERMSIG(process->launch->page.wait_status);
    enum process_ending ending = process_ending(process);
    text_format(out, "process %d ", process->control.pid);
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

static bool is_news(struct map *told, char *text)
{
    void **slot = map_slot_string(told, text);
    return !*slot && (*slot = text);
}

/* Each once, though every rank of a job may have it. */
static void warn_of_problems(struct text *out, const struct recording *recording)
{
    struct map told = {0};
    ARRAY_EACH(process, recording->processes)
        ARRAY_EACH(problem, (*process)->problems)
            if (is_news(&told, *problem))
                warn(out, *problem, "");
    map_clear(&told, NULL);
}

void text_notices(struct text *out, const struct recording *recording)
{
    struct map told = {0};
    ARRAY_EACH(process, recording->processes) {
        ARRAY_EACH(notice, (*process)->notices) {
            if (!is_news(&told, *notice))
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
    if (!lost)
        return;
    int cause = 0;
    ARRAY_EACH(process, recording->processes)
        cause = cause ? cause : (*process)->control.loss_errno;
    char *count = memory_format("%lu call%s could not be recorded: ", lost, plural(lost));
    warn(out, count, cause ? strerror(cause) : "a signal handler interrupted the recorder");
    free(count);
}

void text_faults(struct text *out, const struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches) {
        const struct launch_page *page = &(*launch)->page;
        if (page->failed_attaches)
            warn(out, "a process could not make its files, and was not recorded: ",
                 strerror(page->attach_errno));
        if (page->obstacle_hides_calls)
            warn(out, page->obstacle, "");
    }
    warn_of_problems(out, recording);
    warn_of_losses(out, recording);
    ARRAY_EACH(damage, recording->damage)
        warn(out, "the recording is damaged: ", *damage);
}
