/* Something that the program made: a handle's object, or an allocation. The struct outlives the
 * thing itself for as long as anything holds it, so that a later use can be told. */
#ifndef MODEL_OBJECT_H
#define MODEL_OBJECT_H

#include <bsd/sys/tree.h>

#include "format/call.h"
#include "model/region.h"
#include "schema/meaning.h"

/* Which call did something. `function` is NULL if none has. */
struct origin {
    const struct function *function;
    int64_t time;
    uint32_t stack, site;
    bool is_left_out; /* see struct call */
};

static inline struct origin origin_of(const struct call *call)
{
    return (struct origin){call->function, call->begin, call->stack, call->site, call->is_left_out};
}

enum memory_kind { MEMORY_DEVICE, MEMORY_SHARED, MEMORY_HOST, MEMORY_KINDS };

struct mapping {
    uint64_t pointer;
    struct region region;
    bool for_writing;
    struct origin origin;
};

/* What few memory objects have. */
struct memory_extras {
    uint64_t host;          /* the program's own memory that it uses as its storage */
    struct object *backing; /* the allocation that holds that, if any */
    uint64_t pixels[3];
    uint64_t element_size;
    ARRAY(struct mapping) mappings;
};

struct memory_state {
    enum memory_kind kind;
    bool is_allocation, is_image;
    bool is_read_only, is_host_visible, is_write_combined;
    bool is_registered;     /* the host's own memory, which stays when it is "freed" */
    bool is_stream_ordered; /* a command allocated it, from a pool that keeps its addresses */
    bool is_mapping;        /* a range may run on into the next mapping */
    bool is_watched;        /* a callback is told when its last use is over */
    bool was_seen_free;     /* the recorder has just found that the host has not taken it over */
    /* Where it starts in its storage: an allocation's address, a sub-buffer's place in its root. */
    uint64_t start;
    uint64_t size;   /* 0 if not known */
    uint64_t extent; /* how much of an allocation no later one has taken */
    struct history *history;
    struct memory_extras *extras;
    RB_ENTRY(object) by_address;
};

struct argument {
    enum { ARGUMENT_UNSET, ARGUMENT_VALUE, ARGUMENT_OBJECT, ARGUMENT_POINTER } kind;
    bool is_read_only;
    bool is_declared_pointer, is_declared_const;
    struct object *object;
    ARRAY(uint64_t) addresses; /* the pointer, or the words of a value that may be pointers */
    struct origin origin;
};

struct kernel_state {
    char *name, *shown_name, *short_name;
    bool knows_argument_count, knows_readers;
    uint64_t group[3]; /* its work-group's size, where that is set apart from the launch */
    uint64_t readers;  /* a bit for each argument that its code only reads */
    ARRAY(struct argument) arguments;
};

struct program_state {
    uint64_t source_hash; /* 0 if it is not known */
    bool is_text;
};

struct queue_state {
    bool is_out_of_order, is_synchronous;
    bool starts_in_order; /* what a command awaits, all later ones await too */
    bool is_deferred;     /* its commands are stored in its recipe */
    bool is_busy;         /* it is among its space's busy queues */
    enum { STANDS_ALONE, FOLLOWS_DEFAULT, IS_DEFAULT } sharing;
    bool knows_device, is_cpu, shares_memory;
    uint32_t compute_units;
    struct timeline *timeline;
    struct object *lanes; /* an out-of-order queue on which lie the steps of what it runs */
};

enum direction { HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, HOST_TO_HOST, DIRECTIONS };

/* A launch if `kernel` is set, else a copy. */
struct work {
    struct object *kernel;
    enum direction direction;
    uint64_t bytes;
};

typedef ARRAY(struct work) work_list;

struct object {
    uint64_t handle;
    const struct object_type *type;
    struct space *space;
    const char *noun;
    uint64_t number; /* from 1, for each noun of each API of a process */
    uint64_t serial; /* from 1, among all objects of its process */
    uint32_t holds;
    uint32_t grave; /* from 1, its last place among its space's tombstones; 0 if it has none */

    int32_t references;
    int32_t own_references; /* those of the program itself, not of a higher API */
    uint32_t children;      /* living objects that keep it alive */
    bool is_listed;         /* its handle or address leads to it */
    bool is_released;
    bool is_beneath;     /* it was made inside a call of a higher API */
    bool is_borrowed;    /* nobody has to release it */
    bool is_earlier;     /* it stands in for one from before a gap (gaps.h), or is a clone of one */
    bool is_runtimes;    /* a runtime made it for itself */
    bool is_shared;      /* a higher API has a share in its count */
    bool was_handed_out; /* by a query or to a callback, which is valid as long as it lives */

    /* Without `is_released`, `released` is the call that let go of its context. */
    struct origin made, retained, released;
    struct object *context, *parent;
    struct object *native;    /* the lower API's object that it stands for */
    struct object *wrapper;   /* the other way; not held */
    struct command *last_use; /* of a `fragile` one */
    /* What it stores or runs, or the capture that it is part of, and its own or last step there. */
    struct recipe *recipe;
    uint32_t step;

    union {
        struct memory_state memory;
        struct kernel_state kernel;
        struct queue_state queue;
        struct {                     /* an event */
            struct command *command; /* NULL if it is blank, or not known */
            bool is_blank;           /* no command has signalled it yet */
            bool is_latch;           /* it stays signalled until it is reset */
            uint32_t maker_thread;   /* of the call that enqueued a command and made it, or 0 */
            uint64_t maker_sequence;
        };
        struct {             /* a context */
            uint64_t device; /* the handle of its first */
            uint32_t adoptions, compute_units;
            bool has_peers;
            char *device_name; /* may be NULL */
        };
        struct program_state program;
        bool has_reused_events; /* ROLE_OTHER: a pool of events that are no latches */
    };
};

static inline struct object *object_hold(struct object *object)
{
    if (object)
        object->holds++;
    return object;
}

/* For object_drop. */
void object_free(struct object *object);

static inline void object_drop(struct object *object)
{
    if (object && --object->holds == 0)
        object_free(object);
}

/* `object` may be NULL. */
void object_note_use(struct object *object, struct command *command);
/* Lets go of what only a living object needs. */
void object_forget_contents(struct object *object);

static inline bool object_is(const struct object *object, enum role role)
{
    return object && object->type->role == role;
}

/* The memory object whose bytes these are. */
static inline struct object *object_root(struct object *object)
{
    return object_is(object->parent, ROLE_MEMORY) && !object->memory.is_image ? object->parent
                                                                              : object;
}

/* Itself, or the lower API's object, for what only that one's facts tell. */
static inline const struct object *object_innermost(const struct object *object)
{
    return object->native ? object->native : object;
}

struct memory_extras *object_extras(struct object *object);

#endif
