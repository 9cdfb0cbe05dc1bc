/* libxputrace walks the GPU calls of a recording or of a running program, in time order.
 *
 * Ownership. A trace is the only thing that you own; xputrace_close frees it. The library keeps
 * none of your pointers past the function that was given them. An event, and each value, object,
 * frame and string reached from it, is the library's, and lives until the callback returns. Copy
 * what you need for longer.
 *
 * Errors. xputrace_open, xputrace_start and xputrace_walk can fail. They then return NULL or false,
 * and xputrace_error says why. All other functions only look things up: they give NULL, false or 0
 * for what is absent, and also when they are given NULL, so lookups can be chained. If memory runs
 * out, even in a lookup, the walk fails.
 *
 * Threads. Use a trace from one thread at a time. Different traces are independent.
 *
 * Growth. Later releases add functions, flags and enum constants, and change nothing that is here.
 * Pass over a kind that you do not know. A KIND_LIMIT is no kind: it keeps room in its enum. */
#ifndef XPUTRACE_H
#define XPUTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xputrace_trace xputrace_trace;
typedef struct xputrace_event xputrace_event;
typedef struct xputrace_value xputrace_value;
typedef struct xputrace_object xputrace_object;
typedef struct xputrace_frame xputrace_frame;

/* The release of the library, such as "0.1.0". The string lives for ever. */
const char *xputrace_version(void);
/* Why this thread's last failure happened. The string lives until its next one. */
const char *xputrace_error(void);

/* Traces */

/* For a recording that is still being written: walk until it is over, and not only up to now. */
#define XPUTRACE_FOLLOW 1U

/* Opens a recording's folder, or an .atp file. `flags` is 0 or XPUTRACE_FOLLOW. */
xputrace_trace *xputrace_open(const char *path, unsigned flags);

/* Starts a program under `xputrace record`, as a child with your environment and standard streams.
 * `program` is its name, which is looked up in PATH, and its arguments. `options` are those of
 * `xputrace record` but for the output, each one word, such as "--api=opencl"; it may be NULL. Both
 * lists end with NULL. The program runs at its own pace, and the walk follows it. */
xputrace_trace *xputrace_start(const char *const *program, const char *const *options);

/* Returns false to end the walk early. It must not throw, jump out, or close the trace. */
typedef bool xputrace_callback(const xputrace_event *event, void *data);

/* Calls `callback` in this thread for each event. Ending early is no failure. A trace can be walked
 * once. */
bool xputrace_walk(xputrace_trace *trace, xputrace_callback *callback, void *data);

/* After xputrace_start, it waits for the program to end, and deletes the recording. */
void xputrace_close(xputrace_trace *trace);

/* The process that `xputrace record` started; of several ranks, one. */
int xputrace_program_pid(const xputrace_trace *trace);
/* True if that process is known to have ended. `*status` is then its exit status, or 128 plus the
 * signal that killed it. */
bool xputrace_program_status(const xputrace_trace *trace, int *status);
/* From XPUTRACE_EVENT_RUN_END on: each process's normal end was seen, and no call was lost. */
bool xputrace_is_complete(const xputrace_trace *trace);
/* From then on too: lines for people on what is lost or damaged, or NULL. The trace owns them. */
const char *xputrace_warnings(const xputrace_trace *trace);

/* Events */

typedef enum xputrace_event_kind {
    XPUTRACE_EVENT_NONE = 0,
    XPUTRACE_EVENT_CALL_BEGIN = 1,
    /* Once for each begin, also if the call never returned. A thread's calls nest. */
    XPUTRACE_EVENT_CALL_END = 2,
    /* Something that a runtime reported, such as a SYCL task. It has a name and arguments. */
    XPUTRACE_EVENT_NOTE = 3,
    /* Work that a device did. These come when the runtime tells its times, so late and out of
     * order. The API, thread, sequence and location are those of the call that started it. */
    XPUTRACE_EVENT_DEVICE_KERNEL = 4,
    XPUTRACE_EVENT_DEVICE_TRANSFER = 5, /* a copy or a fill */
    XPUTRACE_EVENT_DEVICE_OTHER = 6,
    XPUTRACE_EVENT_PROCESS_BEGIN = 7,
    XPUTRACE_EVENT_PROCESS_END = 8,
    /* Comes again and again while a running program has nothing new: a moment to flush or stop. */
    XPUTRACE_EVENT_IDLE = 9,
    /* The last event, unless the walk was ended early. */
    XPUTRACE_EVENT_RUN_END = 10,
    XPUTRACE_EVENT_KIND_LIMIT = 0x7fffffff
} xputrace_event_kind;

xputrace_event_kind xputrace_event_get_kind(const xputrace_event *event);
/* Nanoseconds since the recording began. For a device's work, its start. What has no time of its
 * own, such as the end of a call that never returned, has the latest so far. */
int64_t xputrace_event_time(const xputrace_event *event);
/* Nanoseconds: of a call that returned, at its end, and of a device's work. */
int64_t xputrace_event_duration(const xputrace_event *event);
int xputrace_event_pid(const xputrace_event *event);
int xputrace_event_tid(const xputrace_event *event);
/* Numbers a thread's calls. With the pid and the tid, it joins a begin, an end and device work. */
uint64_t xputrace_event_sequence(const xputrace_event *event);
/* How many calls were in flight on the thread when this one began. */
unsigned xputrace_event_depth(const xputrace_event *event);
/* A runtime made the call for a call of a higher API, as SYCL's calls OpenCL. */
bool xputrace_event_is_beneath(const xputrace_event *event);
/* Such as "opencl", "cuda", "level-zero", "ur" or "sycl". */
const char *xputrace_event_api(const xputrace_event *event);
/* The function or note. For a device's work: the kernel, the copy's direction, or "fill". */
const char *xputrace_event_name(const xputrace_event *event);

/* A struct with a field for each parameter. At a call's begin, an output is only a pointer. */
const xputrace_value *xputrace_event_arguments(const xputrace_event *event);
/* These three are for a call's end. A function of no result gives NULL. */
bool xputrace_event_returned(const xputrace_event *event);
bool xputrace_event_failed(const xputrace_event *event);
const xputrace_value *xputrace_event_result(const xputrace_event *event);

/* The kernel that the call launches, or stores for later launches. */
const xputrace_object *xputrace_event_kernel(const xputrace_event *event);
/* The queue or stream of a call, or of a device's work. */
const xputrace_object *xputrace_event_queue(const xputrace_event *event);
/* What a call, or a device's work, copies or fills. */
uint64_t xputrace_event_bytes(const xputrace_event *event);

/* The innermost frame of the user's own code, if the call has a stack or a SYCL location. */
const xputrace_frame *xputrace_event_location(const xputrace_event *event);
/* The call's stack, innermost first. NULL past its end. */
const xputrace_frame *xputrace_event_frame(const xputrace_event *event, size_t index);

/* Values. A pointer whose target was recorded is shown as that target. */

typedef enum xputrace_value_kind {
    XPUTRACE_VALUE_NONE = 0,   /* also a kernel's argument that is not set */
    XPUTRACE_VALUE_SIGNED = 1, /* cast its number to int64_t */
    XPUTRACE_VALUE_UNSIGNED = 2,
    XPUTRACE_VALUE_BOOL = 3,
    XPUTRACE_VALUE_REAL = 4,
    XPUTRACE_VALUE_ENUM = 5, /* its text has the names of these two */
    XPUTRACE_VALUE_FLAGS = 6,
    XPUTRACE_VALUE_HANDLE = 7,
    XPUTRACE_VALUE_POINTER = 8,
    XPUTRACE_VALUE_STRING = 9,
    XPUTRACE_VALUE_BYTES =
        10, /* of no known type; if they are 1, 2, 4 or 8, they are a number too */
    XPUTRACE_VALUE_LIST = 11,
    XPUTRACE_VALUE_STRUCT = 12,       /* also a list of properties: its items have names */
    XPUTRACE_VALUE_LOCAL_MEMORY = 13, /* a kernel's argument; its number is the size */
    XPUTRACE_VALUE_KIND_LIMIT = 0x7fffffff
} xputrace_value_kind;

xputrace_value_kind xputrace_value_get_kind(const xputrace_value *value);
/* Of a parameter or a field, as in the vendor's header; of a property, its key. */
const char *xputrace_value_name(const xputrace_value *value);
uint64_t xputrace_value_number(const xputrace_value *value);
double xputrace_value_real(const xputrace_value *value);
/* A string or bytes, raw, with a NUL after them that `*size` leaves out. `size` may be NULL. */
const char *xputrace_value_data(const xputrace_value *value, size_t *size);
/* The string, bytes or list was longer than what was recorded. */
bool xputrace_value_is_cut(const xputrace_value *value);
/* The items of a list or a struct. */
size_t xputrace_value_count(const xputrace_value *value);
const xputrace_value *xputrace_value_item(const xputrace_value *value, size_t index);
const xputrace_value *xputrace_value_field(const xputrace_value *value, const char *name);
/* The object that a handle names, or the allocation that an address lies in. */
const xputrace_object *xputrace_value_object(const xputrace_value *value);
/* For people: one line as `xputrace log` shows it, safe for a terminal. Its form may change. */
const char *xputrace_value_text(const xputrace_value *value);

/* Objects: what a program makes and releases, allocations too. At a call's begin they are as they
 * were before it, and at its end as it left them. */

typedef enum xputrace_object_kind {
    XPUTRACE_OBJECT_NONE = 0,
    XPUTRACE_OBJECT_OTHER = 1,
    XPUTRACE_OBJECT_DEVICE = 2,
    XPUTRACE_OBJECT_CONTEXT = 3,
    XPUTRACE_OBJECT_QUEUE = 4,
    XPUTRACE_OBJECT_EVENT = 5,
    XPUTRACE_OBJECT_PROGRAM = 6,
    XPUTRACE_OBJECT_KERNEL = 7,
    XPUTRACE_OBJECT_MEMORY = 8,
    XPUTRACE_OBJECT_KIND_LIMIT = 0x7fffffff
} xputrace_object_kind;

xputrace_object_kind xputrace_object_get_kind(const xputrace_object *object);
/* "buffer" and 3 for the log's buffer#3. Handles are used again, and these are not: within one
 * API of one process, they tell whether two objects are the same. Their pointers do not. */
const char *xputrace_object_noun(const xputrace_object *object);
uint64_t xputrace_object_number(const xputrace_object *object);
/* Its handle, or an allocation's address. */
uint64_t xputrace_object_handle(const xputrace_object *object);
/* Of memory, in bytes. */
uint64_t xputrace_object_size(const xputrace_object *object);
bool xputrace_object_is_released(const xputrace_object *object);
/* Where it was made. */
const xputrace_frame *xputrace_object_location(const xputrace_object *object);
/* Of a kernel, demangled. */
const char *xputrace_object_name(const xputrace_object *object);
/* A list of a kernel's arguments as they are now, up to the last that is set. Where arguments come
 * with each launch, as in CUDA, they are those of its latest. */
const xputrace_value *xputrace_object_arguments(const xputrace_object *object);

/* Frames. Without debug information, the file and the function may be NULL, and the line 0. */

const char *xputrace_frame_file(const xputrace_frame *frame);
unsigned xputrace_frame_line(const xputrace_frame *frame);
const char *xputrace_frame_function(const xputrace_frame *frame);
/* The path of the program or library, and the return address as an offset from its load bias. */
const char *xputrace_frame_module(const xputrace_frame *frame);
uint64_t xputrace_frame_offset(const xputrace_frame *frame);

#ifdef __cplusplus
}
#endif

#endif
