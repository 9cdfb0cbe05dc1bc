/* The process's CPython, if it has one. It is known by what it exports, whatever its file is called
 * and whenever it was loaded. */
#ifndef RECORDER_PYTHON_INTERPRETER_H
#define RECORDER_PYTHON_INTERPRETER_H

#include <stddef.h>

#include "recorder/python/layout.h"

/* Its functions need no GIL, and change nothing. */
struct interpreter {
    const struct python_layout *layout; /* NULL for a release that is not known */
    void *(*this_thread)(void);
    int (*is_finalizing)(void);
    uint64_t library; /* tells it from what may be loaded in its place; 0 in the program itself */
};

/* Looks in the program, and in the modules of a stack that is seen for the first time. */
void interpreter_look_for(const uint64_t *addresses, size_t count);
/* NULL if none has been found, or it has been unloaded. */
const struct interpreter *interpreter_get(void);

#endif
