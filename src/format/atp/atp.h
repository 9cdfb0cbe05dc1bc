/* Reads the .atp traces of AMD's RCP, CodeXL and APP Profiler, by writing a recording that has the
 * same calls. docs/rcp.md says what such a trace has and lacks. */
#ifndef FORMAT_ATP_ATP_H
#define FORMAT_ATP_ATP_H

#include "base/error.h"

struct process;

/* Whether it is a file with the name or the first line of a trace. */
bool atp_is_trace(const char *path);
/* `folder` is empty. `*damage` gets a warning about a cut that cost no call, or stays NULL; the
 * caller frees it. */
bool atp_convert(const char *path, const char *folder, char **damage, struct error *error);
/* Whether it is a trace's process that may lack calls, but none that makes or ends an object. */
bool atp_has_all_lifetimes(const struct process *process);

#endif
