/* Whether a call is recorded at all. The outermost call decides for all that runs beneath it. A
 * process that has missed a call marks the gap before it records another. */
#ifndef RECORDER_WINDOW_H
#define RECORDER_WINDOW_H

#include "format/window.h"
#include "recorder/record.h"

/* How many skipped calls this thread is inside. */
extern THREAD_LOCAL unsigned window_skipping;

/* All that a recorded call asks: the word is as it was when this thread found the window open. */
INLINE bool window_is_still_open(void)
{
    return window_word(settings.launch) == this_thread->open_window;
}

bool window_skips_slowly(void);

/* At the start of a call. */
INLINE bool window_skips(void)
{
    return UNLIKELY(!window_is_still_open()) && window_skips_slowly();
}

/* At the end of every call whose entry was not recorded, for whatever reason. */
void window_leave(void);
/* For skipped calls that an exception has ended. */
void window_leave_all(void);

/* For what takes no time, such as a note. */
INLINE bool window_admits(void)
{
    if (!window_skips())
        return true;
    window_leave();
    return false;
}

/* For the notes round a span of a higher API: its end is recorded if its beginning was. */
bool window_admits_beginning(void);
bool window_admits_end(void);

/* A range that --capture-range names has opened (1) or closed (-1). */
void window_count_range(int change);
void window_follow_profiler(bool is_started);
/* Now and then, while the window is open. */
void window_check_duration(void);

#endif
