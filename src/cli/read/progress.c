#include "cli/read/progress.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/clock.h"

enum {
    SECOND = 1000 * 1000 * 1000,
    REDRAW = SECOND / 10,
    CALLS_PER_LOOK = 64,
    BAR_COLUMNS = 30,
    WORD_COLUMNS = 36,
};

static void draw(struct progress *progress, uint64_t elapsed, double done)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    /* A line that wraps cannot be taken back. */
    bool is_narrow = window.ws_col && window.ws_col < BAR_COLUMNS + WORD_COLUMNS;
    struct text line = text_to_file(STDERR_FILENO);
    text_char(&line, '\r');
    if (!is_narrow) {
        text_add(&line, "reading [");
        for (int column = 0; column < BAR_COLUMNS; column++)
            text_char(&line, column < done * BAR_COLUMNS ? '#' : '.');
        text_add(&line, "] ");
    }
    text_format(&line, "%3.0f%%", 100 * done);
    if (!is_narrow && done >= 0.05)
        text_format(&line, ", %.0f s left", (double)elapsed / SECOND * (1 - done) / done);
    text_add(&line, "\033[K");
    text_free(&line);
    progress->is_drawn = true;
}

void progress_show(struct progress *progress, double done)
{
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    if (now < progress->due)
        return;
    progress->due = now + REDRAW;
    draw(progress, now - progress->started, done);
}

static void advance(struct observer *observer, const struct action *action)
{
    (void)action;
    struct progress *progress = (struct progress *)observer;
    /* A view that writes as it goes shows its own progress. */
    if (progress->out_is_watched && progress->out->size) {
        progress_end(progress);
        progress->due = UINT64_MAX;
    }
    if (progress->calls++ % CALLS_PER_LOOK == 0 &&
        clock_nanoseconds(CLOCK_MONOTONIC) >= progress->due)
        progress_show(progress, reader_progress(progress->reader));
}

static void advance_over(struct observer *observer, const struct plain_calls *plain)
{
    (void)plain;
    advance(observer, NULL);
}

bool progress_begin(struct progress *progress, const struct reader *reader, const struct text *out,
                    uint64_t started)
{
    struct stat status;
    *progress = (struct progress){
        .observer = {.depth = MODEL_CALLS, .after = advance, .plain_calls = advance_over},
        .reader = reader,
        .out = out,
        .out_is_watched =
            isatty(out->file) || (fstat(out->file, &status) == 0 && S_ISFIFO(status.st_mode)),
        .started = started,
        .due = started + SECOND,
    };
    const char *terminal = getenv("TERM");
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           (foreground <= 0 || foreground == getpgrp());
}

void progress_end(struct progress *progress)
{
    if (!progress->is_drawn)
        return;
    struct text line = text_to_file(STDERR_FILENO);
    text_add(&line, "\r\033[K");
    text_free(&line);
    progress->is_drawn = false;
}
