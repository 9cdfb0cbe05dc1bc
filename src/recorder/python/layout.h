/* Where each release of CPython keeps what a traceback needs, on a 64-bit machine. These are byte
 * offsets in the structs of its headers, which do not change within a release. */
#ifndef RECORDER_PYTHON_LAYOUT_H
#define RECORDER_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

struct python_layout {
    unsigned minor;
    bool is_free_threaded;
    /* In 3.11 and 3.12 the thread's state points to a _PyCFrame, which points to the frame. */
    struct {
        uint16_t frame, frame_in_cframe;
    } thread;
    struct {
        uint16_t code, previous;
        uint16_t instruction; /* an index before 3.11, then an address */
        uint16_t entry;       /* `is_entry` in 3.11, then `owner` */
        uint16_t copy;        /* which copy of the bytecode runs; 0 where there is only one */
    } frame;
    struct {
        uint16_t file, name, first_line, line_table;
        uint16_t bytecode, first_traceable, version, copies; /* 0 in a release without them */
    } code;
    uint16_t object_size; /* the length of a str or bytes follows, and then its hash */
    struct {
        uint16_t kind_bit; /* in `state`: three of kind, one of `compact`, one of `ascii` */
        uint16_t ascii_data, other_data;
    } string;
};

/* NULL for a release that is not known. */
const struct python_layout *python_layout_find(unsigned minor, bool is_free_threaded);

#endif
