/* One version of one API: its types and functions, and where their values lie in a record.
 * A schema owns its types and functions, and points into the script that it was made from. */
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include <stdint.h>

#include "base/map.h"
#include "base/number_map.h"
#include "schema/script.h"

enum { SCHEMA_PARAM_LIMIT = 64 };

enum type_kind {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_TEXT,
    TYPE_HANDLE,
    TYPE_ENUM,
    TYPE_FLAGS,
    TYPE_PROPERTIES,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_POINTER,
    TYPE_ARRAY,
};

/* A failure that says nothing about the call's arguments. */
enum excuse {
    NO_EXCUSE,
    EXCUSE_RETRIED, /* a runtime's front mends the cause, and calls again */
    EXCUSE_BROKEN,  /* the device has failed. From here on, a free counts all the same */
    EXCUSE_SHUT_DOWN,
};

struct constant {
    const char *name;
    uint64_t number;
    const struct type *selects; /* `of=`, or NULL */
    enum excuse excuse;         /* of a status, once the meaning is loaded */
};

/* The commonest shapes of a parameter, which are decoded by a short way. */
enum form {
    FORM_OTHER,
    FORM_NUMBER,  /* a scalar that is all there is to it */
    FORM_COUNTED, /* an input of bytes or elements, with their count beside it */
    FORM_OUTPUT,  /* one number or handle that the call writes */
};

/* A parameter, a result or a field, with its shape. */
struct member {
    const char *name;
    const char *spelling; /* its type as declared, before aliases and `as=` */
    const struct type *type;
    uint32_t offset; /* in its struct, or in the fixed part of its record */
    uint32_t index;  /* among its siblings */

    bool is_input, is_output, always, opaque;
    bool is_attached, is_packed; /* by the hook itself */
    uint64_t fixed_count;        /* 0 if not given */
    const struct member *count, *filled, *lengths, *select;
    const struct type *chain;
    const struct constant *when;
    enum form form; /* of a parameter */
};

typedef ARRAY(struct member) member_list;

struct type {
    const char *name;
    enum type_kind kind;
    uint32_t size; /* 0 for void and T[] */
    bool is_signed;
    bool is_pair;              /* an array of them is a map, from the first field to the last */
    const struct type *target; /* of a pointer or an array */
    ARRAY(struct constant) constants; /* of an enum, flags or properties */
    struct number_map by_number;      /* the first of them for each, once the schema is made */
    member_list fields;
    const struct object_type *object; /* of a handle, once the meaning is loaded */
};

struct function {
    const char *name;
    const struct schema *schema;
    const struct statement *declaration; /* NULL for one that only a recording names */
    /* Counts the declarations of all versions, so a function that did not change keeps it. */
    uint32_t index;
    uint32_t number; /* among all functions of a recording */
    bool is_note;
    member_list params;
    struct member result;
    const struct member *status;    /* the result, an output, or NULL */
    uint32_t entry_size, exit_size; /* of its records' fixed parts */
    const struct meaning *meaning;  /* never NULL once the meaning is loaded */
};

struct schema {
    const char *api, *version;
    const struct type *status;
    struct map types_by_name; /* aliases too */
    ARRAY(struct type *) types;
    ARRAY(struct function *) functions;
    uint32_t declared_functions; /* in all versions */
    /* Once the meaning is loaded: */
    unsigned layer;
    const struct object_type *default_queue_type; /* NULL if it has no default queues */
    bool has_device_times;                        /* a note may tell when a call's work ran */
    bool waits_for_contexts; /* one call can wait for all the queues of a context */
    bool is_fronted; /* users mostly call a runtime, which is not traced, and that calls this API */
    bool is_driven;  /* where the next layer is in use, that one makes all its calls */
    /* Patterns for that layer's functions on a stack, and for those that wait; or NULL. */
    const char *driver_functions, *driver_waits;
};

/* A version that the script does not list has only the lines without `only=`. */
struct schema *schema_new(struct script *script, const char *version, struct error *error);
void schema_free(struct schema *schema);
/* Adds a function of which only the name and the status are known. `name` is not copied. */
struct function *schema_add_undescribed(struct schema *schema, const char *name);

/* These search; NULL if there is none. */
const struct constant *schema_constant(const struct schema *schema, const char *name);
const struct constant *type_constant_named(const struct type *type, const char *name);
struct member *members_find(const member_list *members, const char *name);
/* Decimal, 0x, or negative. */
bool schema_parse_number(const char *text, uint64_t *number);

/* NULL if there is none. */
static inline const struct constant *type_constant(const struct type *type, uint64_t number)
{
    return number_map_get(&type->by_number, number);
}

static inline bool type_is_scalar(const struct type *type)
{
    return type->kind != TYPE_VOID && type->kind != TYPE_STRUCT && type->kind != TYPE_UNION &&
           type->kind != TYPE_ARRAY;
}

/* `count` and `filled` count bytes on a void*. */
static inline uint32_t type_element_size(const struct type *pointer)
{
    return pointer->target->size ? pointer->target->size : 1;
}

/* Whether the recorder follows this pointer. */
static inline bool member_has_target(const struct member *member)
{
    return member->type->kind == TYPE_POINTER && !member->opaque &&
           (member->type->target->kind != TYPE_VOID || member->count || member->fixed_count ||
            member->chain || member->is_attached);
}

static inline bool member_is_plain_input(const struct member *member)
{
    return member->is_input && type_is_scalar(member->type) && !member_has_target(member);
}

#endif
