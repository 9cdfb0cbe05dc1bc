/* Says whose code a frame is, from the shipped list (share/skip-frames.txt) and the user's own
 * patterns. The filter copies the patterns that it is given. */
#ifndef SYMBOLS_FRAME_FILTER_H
#define SYMBOLS_FRAME_FILTER_H

#include "symbols/frame.h"

struct frame_filter;

struct frame_filter *frame_filter_new(void);
void frame_filter_free(struct frame_filter *filter);

/* Each takes a shell pattern, which is tried against the function, and against the path and the
 * base name of the file and of the module. Skipping makes the user's frame a FRAME_WRAPPER; owning
 * makes any frame a FRAME_USER, and wins. */
void frame_filter_skip(struct frame_filter *filter, const char *pattern);
void frame_filter_own(struct frame_filter *filter, const char *pattern);
/* Whether it has no pattern of the user's. */
bool frame_filter_is_shipped(const struct frame_filter *filter);

enum frame_owner frame_filter_owner(const struct frame_filter *filter, const struct frame *frame);

#endif
