/* All that is known of one API in one process: its objects by handle, its allocations by address,
 * and its pending work. Two APIs may use one number for different things, so each has its own. */
#ifndef MODEL_SPACE_H
#define MODEL_SPACE_H

#include <sys/queue.h>

#include "base/number_map.h"
#include "model/object.h"
#include "model/order/order.h"

/* How many released objects, and how many freed allocations, are remembered. */
enum { SPACE_TOMBSTONE_LIMIT = 1 << 16, SPACE_TOMBSTONE_MINIMUM = 32 };

struct noun_count {
    const char *noun;
    uint64_t count;
};

struct tombstones {
    ARRAY(struct object *) ring; /* NULL where nothing leads to the object any more */
    size_t oldest;
};

struct space {
    struct process_model *process;
    const struct schema *schema;
    bool is_hidden; /* the user chose other APIs */
    struct number_map handles;
    RB_HEAD(allocation_tree, object) allocations; /* living and freed; none overlap */
    struct tombstones released, freed;
    ARRAY(struct noun_count) nouns;
    /* The program looked up a function that has no description, and which may make objects. */
    bool has_unseen_functions;
    /* The last wait, off the main thread, that no higher API said was the user's. */
    struct origin background_wait;
    uint64_t late_questions; /* see is_late_question */
    struct map readers; /* spirv.h; by name, since linking makes new programs of the same kernels */
    struct map queue_numbers; /* gaps.h; by handle */
    struct order order;

    struct map device_contexts, default_queues; /* contexts.h and queues.h; they hold them */
    ARRAY(struct object *) busy_queues;         /* the same */
    struct command *crossing; /* the last that all queues of all contexts follow; held */
    const struct object_type *context_type;
    uint64_t last_context;             /* the handle that any thread made current last */
    bool has_blurred_contexts;         /* one may be a part of another */
    uint64_t recipes, revised_recipes; /* how many were made, and how many may have changed since */
    bool has_captures;
    uint64_t lowest_address, highest_address; /* of all allocations so far */
    struct history *host_history;             /* pending accesses to the host's own memory */
    ARRAY(struct conflict *) held_back;       /* conflicts.h */
};

struct memory_use {
    uint64_t now, peak;
};

struct process_model {
    struct process *process;
    const char *apis; /* those that the user chose; NULL for all */
    ARRAY(struct space *) spaces;
    uint64_t objects_made;
    size_t tombstone_limit;
    TAILQ_HEAD(, action) in_flight; /* those whose exits are still to come, the oldest first */
    struct memory_use memory[MEMORY_KINDS], all_memory;
    bool is_entangled; /* the commands of two APIs may wait for one another */
    bool has_gap;      /* gaps.h */
    int64_t gap_end;   /* when the first call after the last one began */
    void *checks;      /* the checker's */
};

extern const struct object_type allocation_type;

/* For space_of. */
struct space *space_new(struct process_model *process, const struct schema *schema);

static inline struct space *space_of(struct process_model *process, const struct schema *schema)
{
    for (size_t i = 0; i < process->spaces.count; i++)
        if (process->spaces.items[i]->schema == schema)
            return process->spaces.items[i];
    return space_new(process, schema);
}

void space_free(struct space *space);
/* Whether a higher API of this process makes this one's calls for the user. */
bool space_is_driven(const struct space *space);

/* Held once, by the caller. It has its number, but no handle leads to it until it is added. */
struct object *space_new_object(struct space *space, const struct object_type *type,
                                const char *noun, uint64_t handle);
void space_add(struct object *object);
/* Ends its life. It is still found, as released, until its handle or address is used again. */
void space_release(struct object *object, struct origin origin);
/* Undoes a release. */
void space_revive(struct object *object);
/* Stops its handle or address from leading to it. */
void space_forget(struct object *object);
/* For memory of unknown size that may lie anywhere. */
void space_forget_freed(struct space *space);
/* For a size that is learned after the object was added. */
void space_resize(struct object *object, uint64_t size);

/* For `handles`. A handle that is a small number, and no address, is unique only within its type.
 */
static inline uint64_t space_key(uint64_t handle, const struct object_type *type)
{
    enum { SMALL_BITS = 16 };
    return handle >> SMALL_BITS ? handle : (uintptr_t)type << SMALL_BITS | handle;
}

/* NULL if it is not known, or is not of this type. A NULL type takes any. */
static inline struct object *space_find(const struct space *space, uint64_t handle,
                                        const struct object_type *type)
{
    struct object *object =
        handle ? number_map_get(&space->handles, space_key(handle, type)) : NULL;
    return object && (!type || object->type == type) ? object : NULL;
}

/* The object of this handle in a lower API of the process, or NULL. */
struct object *space_find_below(const struct space *space, uint64_t handle);
/* The allocation, living or freed, that holds this address. */
struct object *space_find_address(struct space *space, uint64_t address);

/* Every allocation that is still found, by address, then every object in the order of making. */
void space_each(struct space *space, void (*visit)(struct object *, void *), void *context);

#endif
