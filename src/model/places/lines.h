/* What a recording's addresses stand for: from the lines that its launchers stored, and else from
 * the files on this machine, if those are the ones that ran. It owns the frames that it returns. */
#ifndef MODEL_PLACES_LINES_H
#define MODEL_PLACES_LINES_H

#include "format/process.h"
#include "symbols/store.h"

struct lines;

struct resolved {
    const struct frame *frames; /* innermost first; at least one */
    size_t count;
    enum module_state state;
};

struct lines *lines_new(const struct frame_filter *filter);
void lines_free(struct lines *lines);
/* `module` is all zero for an address in none. */
struct resolved lines_resolve(struct lines *lines, const struct process *process,
                              const struct module *module, uint64_t address);
/* The text of the frame's line, which the caller frees; NULL if it is not known. */
char *lines_source(struct lines *lines, const struct process *process, const struct frame *frame);
/* Whether the frame's file is here, as it was when the process began. */
bool lines_has_source_file(const struct process *process, const struct frame *frame);

/* These borrow from their last argument. */
struct used_file lines_used_module(const struct process *process, const struct module *module);
struct used_file lines_used_source(const struct process *process, const char *path);

/* False if the entry is no stack. */
bool lines_read_stack(struct table *table, uint32_t number, struct table_stack *stack,
                      size_t *depth);

#endif
