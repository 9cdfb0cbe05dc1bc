/* The file or the stream that a view writes to. `path` is NULL for a standard stream. */
#ifndef CLI_READ_OUTPUT_H
#define CLI_READ_OUTPUT_H

#include "cli/options.h"
#include "text/text.h"

/* The caller frees `*path`, also after a failure. What the file holds stays for now. */
bool output_open(struct text *out, char **path, const struct options *options, struct error *error);
/* Only once the program has started, so that a mistyped name costs no earlier output. */
bool output_empty(const struct text *out, const char *path, struct error *error);
/* False if not all could be written. */
bool output_close(struct text *out, const char *path, struct error *error);

#endif
