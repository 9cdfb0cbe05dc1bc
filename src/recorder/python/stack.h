/* Joins the calling thread's Python frames to its native stack, in the process's table. */
#ifndef RECORDER_PYTHON_STACK_H
#define RECORDER_PYTHON_STACK_H

#include <stdint.h>

/* The number of an entry that has both; `native` itself in a process without Python. A stack that
 * was seen before takes no lock or system call. */
uint32_t python_stack(uint32_t native);

#endif
