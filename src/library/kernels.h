/* Each kernel's current arguments, with their bytes, at every API. The model keeps only what can
 * lead to memory, and only at the API at which faults are judged. All zero is an empty one. */
#ifndef LIBRARY_KERNELS_H
#define LIBRARY_KERNELS_H

#include "model/action.h"
#include "xputrace.h"

struct kernel_argument {
    xputrace_value_kind kind;
    uint64_t number;
    uint8_t *bytes;
    size_t size;
    bool is_cut;
    struct object *object; /* held: the one that it named when it was set */
};

struct kernel_arguments {
    struct object *kernel; /* held */
    ARRAY(struct kernel_argument) list;
};

struct kernels {
    struct map processes; /* for each, a map from a kernel to its arguments */
};

/* Each from the observer's function of the same name. */
void kernels_before(struct kernels *kernels, const struct action *action);
void kernels_after(struct kernels *kernels, const struct action *action);
void kernels_process_end(struct kernels *kernels, const struct process_model *process);

/* NULL if none is set. */
const struct kernel_arguments *kernels_find(const struct kernels *kernels,
                                            const struct object *kernel);

#endif
