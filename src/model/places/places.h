/* Turns the stacks and SYCL locations of a recording into the user's source lines. It owns the
 * places that it returns, which outlive their processes. */
#ifndef MODEL_PLACES_PLACES_H
#define MODEL_PLACES_PLACES_H

#include "model/object.h"
#include "symbols/symbols.h"

struct place {
    ARRAY(struct frame) frames; /* innermost first, without xputrace's own */
    /* The innermost frame of the user's own code; NULL if there is none, or no stack was taken. */
    const struct frame *location;
    char *source;         /* its line, without indentation; NULL if that cannot be read */
    char *callee;         /* the library's function that it calls, in short; may be NULL */
    bool has_source_file; /* the file of `location` is here, as it was in the run */
    bool has_stack;
    bool is_all_runtime; /* the whole stack is known, and only a runtime is on it */
    bool is_in_pool;     /* a memory pool is on it, beneath the user's code */
    /* Whose code made the call, past loaders and a runtime's front; and its frame, or NULL. */
    enum frame_owner caller;
    const struct frame *caller_frame;
    char *front_call;        /* that front's function, such as cudaMemcpy; may be NULL */
    const char *why_no_line; /* for the user, if `location` has none */
    uint64_t hash;           /* equal for the same source lines, in any process */
    char *site_function, *site_file;
};

struct places;

struct places *places_new(const struct frame_filter *filter);
/* Frees the places found so far, and keeps what is known of modules. */
void places_forget(struct places *places);
void places_free(struct places *places);
const struct place *places_find(struct places *places, struct process *process, uint32_t stack,
                                uint32_t site);
/* Equal for the same source line or, without one, the same address. */
uint64_t frame_line_hash(const struct frame *frame);
/* Equal for the same `location`, whoever called it. */
uint64_t place_line_hash(const struct place *place);
/* The next frame outwards that is worth showing, or NULL. `frame` may be NULL. */
const struct frame *place_caller_of(const struct place *place, const struct frame *frame);
/* What the user wrote in place of this function, or NULL. */
const char *place_written_call(const struct place *place, const struct function *function);

#endif
