/* One frame of a stack, as a person reads it. Whoever made the frame owns its strings. */
#ifndef SYMBOLS_FRAME_H
#define SYMBOLS_FRAME_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* Whose code a frame is. share/skip-frames.txt says which is which. */
enum frame_owner {
    FRAME_USER,
    FRAME_SYSTEM,  /* libc, loaders and xputrace itself: passes calls on */
    FRAME_RUNTIME, /* a compute runtime or driver: keeps objects for itself */
    FRAME_WRAPPER, /* a header, library or interpreter that works on the user's behalf */
    FRAME_FRONT,   /* a runtime's public function, whose calls of the driver are its caller's */
    FRAME_POOL,    /* a wrapper that hands out parts of what it allocates */
};

/* Any string may be NULL, and an unknown line is 0. */
struct frame {
    const char *function; /* qualified, without parameters or return type */
    const char *file;     /* the normalised full path */
    unsigned line;
    const char *module; /* the base name of module_path */
    const char *module_path;
    uint64_t offset; /* of the return address, from the module's load bias */
    bool inlined;    /* into the next frame, which has the same offset */
    enum frame_owner owner;
};

/* It owns each frame's function and file. */
struct frame_list {
    ARRAY(struct frame) frames;
};

static inline void frame_list_free(struct frame_list *list)
{
    ARRAY_EACH(frame, list->frames) {
        free((char *)frame->function);
        free((char *)frame->file);
    }
    ARRAY_FREE(list->frames);
}

#endif
