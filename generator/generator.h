/* Turns one API's description into the C of its hooks, at build time. In that C the parameters
 * are a0, a1 and so on, and pointers and handles are plain 64-bit integers. */
#ifndef GENERATOR_GENERATOR_H
#define GENERATOR_GENERATOR_H

#include <stdio.h>

#include "schema/meaning.h"

struct version {
    struct schema *schema;
    struct meanings *meanings;
    size_t index;
};

struct api {
    char *name; /* as a part of C names */
    uint32_t place, first_kind;
    struct script layout, meaning, hooks;
    ARRAY(struct version) versions;
};

/* Where one function's code goes, and what it is made from. */
struct emitter {
    FILE *out;
    const struct api *api;
    const struct version *version;
    const struct function *function;
};

/* So that two APIs in one program seldom share a slot of recorder/fold.h. */
enum { FOLD_SLOTS_PER_API = 16 };

#define EMIT(emitter, ...) fprintf((emitter)->out, __VA_ARGS__)

/* api.c. Fails on a written line or word that applies to nothing in any version. */
bool api_load(struct api *api, const char *folder, struct error *error);
/* Once the hooks are emitted: the same for hooks.api. */
bool api_check_hooks(const struct api *api, struct error *error);
bool api_has_note(const struct emitter *emitter, const char *name);
void api_free(struct api *api);

/* shapes.c: the tables by which the recorder follows pointers inside structs. */
bool type_has_links(const struct type *type);
void emit_shape_address(const struct emitter *emitter, const struct type *type);
void emit_shapes(const struct emitter *emitter);

/* records.c: the statements that write a function's records. */
const char *c_type(const struct type *type);
uint32_t entry_kind(const struct emitter *emitter);
/* Sets `record`, whose start is NULL if the entry was lost. */
void emit_entry(const struct emitter *emitter);
/* Reads `status` and `result`, and `p0`, `p1`…: the arguments as the runtime got them. */
void emit_exit(const struct emitter *emitter);

/* What starts a statement that is only for a call which succeeded. */
const char *if_succeeded(const struct function *function);
/* The text that `emit` writes, which the caller frees. */
char *emit_to_text(struct emitter emitter, void (*emit)(const struct emitter *));

/* earlier.c: before the entry, and after any call, recorded or not. */
void emit_earlier_uses(const struct emitter *emitter);
void emit_earlier_updates(const struct emitter *emitter);

/* freed.c. The parameter that the operand is, with nothing done to it; else NULL. */
const struct member *plain_parameter(const struct operand *operand);
/* The same for the address that an effect uses. */
const struct member *effect_address(const struct effect *effect);
/* Before the entry, and after the exit. */
void emit_freed_checks(const struct emitter *emitter);
void emit_freed_updates(const struct emitter *emitter);

/* helpers.c: what hooks.api says of this function. */
void emit_helpers(const struct emitter *emitter, const char *point);
/* Its first line with this keyword, or NULL. */
const struct statement *helpers_find_line(const struct emitter *emitter, const char *keyword);
/* If it has a `polls` line, emits the statement that declares `poll`. */
void emit_poll(const struct emitter *emitter);

/* One for each way in which a hook meets the calls. Each also writes its declarations. */
void emit_wrappers(const struct api *api, FILE *source, FILE *header);
void emit_callbacks(const struct api *api, FILE *source, FILE *header);
void emit_notes(const struct api *api, FILE *source, FILE *header);

#endif
