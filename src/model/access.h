/* What one call does to one range of memory. */
#ifndef MODEL_ACCESS_H
#define MODEL_ACCESS_H

#include "model/object.h"

enum access_mode {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_TOUCH, /* a prefetch or advice: the range must be there, but no byte changes */
};

enum access_route {
    BY_CALL,       /* the call names the bytes */
    BY_MAPPING,    /* it maps or unmaps them */
    BY_FREE,       /* a command frees them */
    BY_ALLOCATION, /* a command allocates them */
    BY_ARGUMENT,   /* a kernel is given them; it may touch any, or none */
    BY_VALUE,      /* the same, through a pointer inside an argument's bytes */
};

/* Where the call says that an address lies. */
enum access_side { ON_EITHER_SIDE, ON_HOST, ON_DEVICE };

struct access {
    enum access_mode mode;
    enum access_route route;
    enum access_side side;
    uint32_t argument; /* its index, for a kernel */
    bool is_address;   /* else the call gave a memory object's handle */
    bool is_null;
    bool passes_end;
    bool is_staged;         /* the host's own memory, which is in use only during the call */
    bool is_among_pointers; /* BY_VALUE: the argument holds nothing else, so none of it is stale */
    struct object *object;  /* NULL for the host's own memory, or for a handle that is not known */
    struct region region;   /* as addresses, or from the start of the root buffer */
};

/* The same bytes as part of what the object was made on: a buffer, or an allocation. */
struct access access_beneath(struct access access);

static inline bool access_is_kernels(const struct access *access)
{
    return access->route >= BY_ARGUMENT;
}

#endif
