/* The gate leads calls of a runtime that has no layers of its own to the recorder. It is an
 * auditor of the dynamic loader (LD_AUDIT), so the program sees none of its symbols. When such a
 * runtime is loaded, its functions' symbols are made to name stubs, however they are looked up. At
 * a stub's first call the gate loads the recorder, and asks where that stub shall lead. */
#ifndef GATE_GATE_H
#define GATE_GATE_H

#define GATE_LIBRARIES 6
#define GATE_FUNCTIONS 1024 /* of one library */
#define GATE_STUB_SIZE 16

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>

enum gate_kind { GATE_CUDA, GATE_CUPTI, GATE_LEVEL_ZERO, GATE_OPENCL, GATE_KINDS };

struct gate_function {
    const char *name;
    void *real, *stub;
};

struct gate_library {
    const char *path; /* NULL if the place is free */
    enum gate_kind kind;
    size_t count;
    struct gate_function functions[GATE_FUNCTIONS];
};

struct gate {
    const char *launch; /* LAUNCH_VARIABLE as the program was started with it, or NULL */
    struct gate_library libraries[GATE_LIBRARIES];
};

struct gate_binding {
    void *target;
    bool is_lasting; /* else the next call asks again */
};

/* The recorder exports one. The gate lives as long as the process. */
#define GATE_BIND_NAME "xputrace_bind"
typedef struct gate_binding gate_bind_function(const struct gate *gate,
                                               const struct gate_library *library,
                                               const struct gate_function *function);
#endif

#endif
