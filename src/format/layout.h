/* The bytes of a recording, for the recorder that writes them and the reader that reads them.
 * docs/format.md explains them. Nothing here may move or change its meaning: add to the reserved
 * space, or add a kind. This header depends on nothing. */
#ifndef FORMAT_LAYOUT_H
#define FORMAT_LAYOUT_H

#include <stdint.h>

enum { FORMAT_VERSION = 2 };

#define FORMAT_FILE "format"
#define FORMAT_TITLE "xputrace recording"
#define LAUNCH_SUFFIX ".launch"
#define SCHEMA_SUFFIX ".schema"
#define PROCESS_SUFFIX ".process"
#define LINES_SUFFIX ".lines" /* after a launch file's name */
#define CONTROL_FILE "control"
#define TABLE_FILE "table"
#define SEGMENT_SUFFIX ".segment"
#define SEGMENT_NAME "%06u" SEGMENT_SUFFIX
/* A whole segment that a thread, named by its id, is making ready. */
#define DRAFT_SEGMENT_SUFFIX SEGMENT_SUFFIX ".draft"
#define DRAFT_SEGMENT_NAME "%d" DRAFT_SEGMENT_SUFFIX
/* A finished segment, compressed. Where both are there, they hold the same. */
#define PACKED_SUFFIX ".packed"
#define PACKED_NAME "%06u" PACKED_SUFFIX
/* An empty segment that the launcher has ready, after its launch file's name. No reader needs it.
 */
#define SPARE_NAME "%s.%u.spare"
enum { SPARE_COUNT = 2 };
/* Holds the absolute path of the launch file. It is all that a hook is told. */
#define LAUNCH_VARIABLE "XPUTRACE_LAUNCH"

/* "XPUL", "XPUP" and "XPUC". Each is stored last, once the rest of its header is there. */
enum { LAUNCH_MAGIC = 0x4c555058, CONTROL_MAGIC = 0x50555058, CHUNK_MAGIC = 0x43555058 };

enum { NAME_SIZE = 256, HEARTBEAT_PATIENCE_SECONDS = 60 };

struct clock_pair {
    uint64_t ticks;
    uint64_t nanoseconds; /* CLOCK_MONOTONIC */
};

enum clock_source { CLOCK_SOURCE_MONOTONIC, CLOCK_SOURCE_COUNTER };
enum stack_level { STACKS_NONE, STACKS_OBJECTS, STACKS_COMMANDS, STACKS_ALL };
enum launch_state { LAUNCH_RUNNING, LAUNCH_ENDED };

/* One run of the launcher: what it asks of the hooks, and how its program ended. */
struct launch_page {
    uint32_t magic;
    uint32_t state;
    uint32_t clock_source;
    uint32_t stack_level;
    int32_t pid; /* the program's */
    int32_t wait_status;
    int32_t rank;             /* -1 outside a job */
    uint32_t failed_attaches; /* processes that could not make their files */
    int32_t attach_errno;
    uint32_t lockstep; /* 1 while threads must wait at each entry until the launcher has read it */
    uint64_t start_realtime;
    struct clock_pair start, calibrated, end;
    char host[NAME_SIZE];
    char job[NAME_SIZE];
    char apis[NAME_SIZE]; /* with commas between */
    char command[2048];
    char obstacle[512]; /* why no hook could attach, if the launcher knows */
    /* Lockstep: a thread takes the next ticket, and waits until `granted` has reached it. */
    uint32_t tickets, granted;
    int32_t halted_tid; /* this thread must raise `halt_signal`, or for 0 exit, before it goes on */
    int32_t halt_signal;
    uint32_t obstacle_hides_calls;
    uint8_t records_repeats, skips_device_times;
    uint8_t unused[2];
    uint32_t spare_wishes; /* a hook adds to it when it would soon like a spare segment */
    /* In lockstep, a thread also waits at exits and in nested calls, and flushes stdout first. */
    uint32_t orders_output;
    uint32_t window;      /* why calls are not recorded now; window.h has its bits */
    uint32_t window_bell; /* added to, and woken, when `window_end` is set */
    /* Of CLOCK_MONOTONIC, a length, and when that runs out; 0 for none. */
    uint64_t window_delay_end, window_duration, window_end;
    uint64_t lost_calls;    /* of processes that have no control page to count them in */
    uint64_t dropped_calls; /* of processes that were dropped whole */
    /* Only in a copy of a page that is mapped on `host`: the real time when it was made. */
    uint64_t heartbeat;
    char capture_range[NAME_SIZE]; /* calls are recorded only inside it, unless it is empty */
    char buffer_folder[NAME_SIZE]; /* where the mapped files are, if not in the recording */
    uint8_t drops_start;           /* the recording has a size limit */
    uint8_t reserved[71];
};

enum process_state {
    PROCESS_RUNNING, /* also after a kill, _exit or exec */
    PROCESS_CALLED_EXIT,
    PROCESS_LEFT_MAIN,
};

enum {
    PROCESS_FORKED = 1,
    PROCESS_LOST_EXIT = 2, /* a recorded call's exit found no room, so it looks unfinished */
    PROCESS_LEFT_CALLS_OUT = 1 << 8, /* `is_outside_window` has been set at some time */
};

/* What a process must be able to say even when the disk is full. */
struct control_page {
    uint32_t magic;
    uint32_t state;
    int32_t pid, parent_pid;
    uint32_t flags;
    int32_t loss_errno;
    uint64_t lost_calls;
    uint64_t start_realtime;
    struct clock_pair start;
    uint64_t end_ticks;
    char launch[NAME_SIZE]; /* the launch file's name */
    char command[2048];
    /* The launcher stores these, the segment last, before it deletes the oldest segments. Of the
     * calls that began before `dropped_ticks`, a reader gives only those still in flight then. */
    uint64_t dropped_ticks, dropped_calls;
    uint32_t dropped_segment; /* this one, and any before it, may be gone */
    /* A call has been left out by the user's choice, and none has been recorded since. */
    uint32_t is_outside_window;
    /* When it first made what can hold later commands back, recorded or not; or 0. */
    uint64_t hidden_order_ticks;
    uint32_t runs_elsewhere; /* 1 in a copy that was made while the process ran */
    uint32_t threads;        /* that have begun a chunk; 0 in format 1 */
    uint8_t reserved[1688];
};

enum table_kind {
    TABLE_BYTES = 1, /* a string without its NUL, or other bytes */
    TABLE_STACK,
    TABLE_MODULE,
    TABLE_UNLOAD,
    TABLE_SITE,
    TABLE_SCHEMA,
    TABLE_FUNCTION,
    TABLE_PROBLEM, /* text: why some calls of this process are not recorded in full */
    TABLE_NOTICE,  /* text: what else the user should know; no call is missing */
    TABLE_PYTHON_STACK,
};

/* Entries are numbered from 1 in the order of the file; 0 names nothing. */
struct table_head {
    uint32_t kind;
    uint32_t size; /* of what follows; the next entry starts right after it */
};

enum { TABLE_SIZE_LIMIT = 16 << 20, STACK_DEPTH_LIMIT = 128, BUILD_ID_LIMIT = 64 };

struct table_stack {
    uint64_t complete;                     /* 1 if it reaches the thread's outermost frame */
    uint64_t addresses[STACK_DEPTH_LIMIT]; /* return addresses, innermost first; only those used */
};

enum { PYTHON_DEPTH_LIMIT = 256 };

struct table_python_frame {
    uint32_t file, function; /* strings */
    uint32_t line;           /* or 0 */
    uint32_t evaluation;     /* the native call of the evaluator that runs it; 0 is the innermost */
};

/* In a process that has a Python interpreter, a record names one of these as its stack. */
struct table_python_stack {
    uint32_t native, reserved;                            /* a stack */
    uint64_t interpreter;                                 /* an address in its module */
    struct table_python_frame frames[PYTHON_DEPTH_LIMIT]; /* innermost first; only those used */
};

/* Its path follows. */
struct table_module {
    uint64_t start, end, bias;
    uint64_t ticks; /* when it was first seen */
    uint32_t build_id_size, reserved;
    uint8_t build_id[BUILD_ID_LIMIT];
};

struct table_unload {
    uint64_t ticks; /* when another was first seen in its place */
    uint32_t module, reserved;
};

/* A source location that the runtime gave. */
struct table_site {
    uint32_t function, file; /* strings */
    uint32_t line, column;
};

struct table_schema {
    uint32_t first_kind;
    uint32_t file, version; /* strings */
};

/* A function that its schema does not describe. Its name follows. */
struct table_function {
    uint32_t kind;
    uint32_t first_kind; /* of its schema */
};

enum chunk_encoding { ENCODING_PLAIN, ENCODING_PACKED };
enum { CHUNK_AFTER_GAP = 1 };
enum { SEGMENT_SIZE = 4 << 20 };

/* A chunk holds records of one thread, and decodes alone. */
struct chunk_header {
    uint32_t magic;
    uint32_t size; /* with this header; the next chunk of the segment starts there */
    uint16_t encoding, flags;
    uint32_t thread; /* from 1, in its process; unlike a tid, never used twice */
    int32_t tid;
    uint32_t sequence;   /* from 0, among its thread's chunks */
    uint64_t first_call; /* the thread's entries before this chunk */
    uint32_t depth;      /* its calls in flight at the start of this chunk */
    uint32_t used;       /* bytes with this header; 0 until the thread has left the chunk */
    struct clock_pair begin;
    uint64_t end_ticks;
    uint32_t next_segment, next_offset; /* the thread's next chunk; 0, 0 if there is none */
    char thread_name[16];
    uint32_t packed_size; /* of this header and its blocks, if it is packed */
    uint8_t reserved[36];
};

/* A packed segment starts with this, and a place for each chunk. "XPUZ". */
enum { PACKED_MAGIC = 0x5a555058, PACKED_CHUNK_LIMIT = SEGMENT_SIZE / sizeof(struct chunk_header) };

struct packed_header {
    uint32_t magic, chunks;
};

struct packed_place {
    uint32_t offset; /* in the plain segment, by which other chunks name it */
    uint32_t packed_offset;
};

/* A packed chunk's records lie in blocks. Each is this, unaligned, and one frame of Zstandard. */
struct block_header {
    uint32_t packed_size;    /* of the frame */
    uint32_t size;           /* of its records */
    uint32_t records, times; /* how many those are, and how many of them are timed */
    uint32_t groups;
};

/* The frame starts with one of these for each head among the records. */
struct block_group {
    uint32_t head, count;
};

/* A record is a whole number of 4-byte words. The first, its head, has its length in words and
 * its kind. A length of 0 ends the data. */
enum {
    RECORD_WORD = 4,
    RECORD_KIND_SHIFT = 18,
    RECORD_SIZE_LIMIT = ((1 << RECORD_KIND_SHIFT) - 1) * RECORD_WORD,
    RECORD_KINDS = 1 << (32 - RECORD_KIND_SHIFT),
};

enum record_kind {
    RECORD_IN_PROGRESS = 1, /* with length 0: the thread is about to read the clock */
    RECORD_STACK,           /* a table number, for the next timed record */
    RECORD_SITE,            /* the same */
    RECORD_COUNT,           /* a `struct record_count` */
    /* Its process has left calls out. A time follows, as in a timed record. */
    RECORD_WINDOW,
    /* From here on, records are timed. Function `index` of a schema has the kinds
     * first_kind + 2 * index for its entry or note, and one more for its exit. */
    RECORD_FIRST_TIMED = 256,
    RECORD_KINDS_PER_SCHEMA = 2048,
};

/* Calls that were counted in place of being recorded. It grows until the thread leaves the chunk.
 */
struct record_count {
    uint32_t head;
    uint32_t kind; /* of their entries */
    uint32_t status;
    uint32_t count;
};

/* A timed record's second word is the ticks since the chunk's begin or its last wide time. With
 * this value there instead, the record's last 8 bytes are the ticks in full. */
#define RECORD_WIDE_TIME UINT32_MAX
enum { RECORD_TIMED_HEAD = 8 };

/* After a timed record's fixed part come attachments: copies of what its pointers lead to. Each
 * starts with a word that has its length in bytes, flags, and the parameter that points to it. */
enum {
    ATTACHMENT_SIZE_MASK = (1 << 20) - 1,
    ATTACHMENT_CUT = 1 << 20,      /* there was more: past a limit, or unreadable */
    ATTACHMENT_IN_TABLE = 1 << 21, /* its 4 bytes are the number of a table entry */
    ATTACHMENT_OWNER_SHIFT = 24,
    ATTACHMENT_BY_ADDRESS = 255, /* no parameter: the 8-byte address comes before the bytes */
    ATTACHMENT_COUNT_LIMIT = 16384,
};

static inline uint32_t record_head(uint32_t kind, uint32_t size)
{
    return kind << RECORD_KIND_SHIFT | size / RECORD_WORD;
}

static inline uint32_t record_size(uint32_t head)
{
    return (head & ((1 << RECORD_KIND_SHIFT) - 1)) * RECORD_WORD;
}

static inline uint32_t record_padded(uint32_t size)
{
    return (size + RECORD_WORD - 1) & ~(uint32_t)(RECORD_WORD - 1);
}

_Static_assert(sizeof(struct launch_page) == 4096, "the layout is frozen");
_Static_assert(sizeof(struct control_page) == 4096, "the layout is frozen");
_Static_assert(sizeof(struct chunk_header) == 128, "the layout is frozen");
_Static_assert(sizeof(struct table_module) == 104, "the layout is frozen");

#endif
