/* The recorder's side of the gate: where each function of a runtime shall lead. */
#ifndef RECORDER_BINDING_H
#define RECORDER_BINDING_H

#include "gate/gate.h"
#include "recorder/hooks.h"

/* Each API's own. They run at a function's first call, never inside a call of that API. */
void *cuda_bind(const struct gate_library *library, const struct gate_function *function);
void *cupti_bind(const struct gate_library *library, const struct gate_function *function);
void *level_zero_bind(const struct gate_library *library, const struct gate_function *function);
void *opencl_bind(const struct gate_library *library, const struct gate_function *function);

/* The first library of this kind that is loaded now, or NULL. */
const struct gate_library *binding_library(enum gate_kind kind);
/* The library's own function, for calls that are not recorded; NULL if it has none. */
void *binding_real(const struct gate_library *library, const char *name);
/* Keeps the library that holds this address loaded, since hooks point into it. */
void binding_keep_loaded(const void *address);

#endif
