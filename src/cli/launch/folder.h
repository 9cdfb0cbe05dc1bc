/* Makes or joins the folder that a launcher records into. Nothing that is not a recording is ever
 * moved or deleted. */
#ifndef CLI_LAUNCH_FOLDER_H
#define CLI_LAUNCH_FOLDER_H

#include "base/error.h"
#include "cli/launch/claim.h"

/* These two return the absolute path of a recording, which the caller frees. */

/* `claim` keeps other launchers out until the caller, having made its launch file, frees it. */
char *folder_prepare(const char *path, const char *job, struct claim *claim, struct error *error);
/* A private one in `parent`, named after the program. */
char *folder_make_temporary(const char *parent, const char *program, struct error *error);

/* Makes a recording of an empty folder. */
bool folder_mark(const char *folder, struct error *error);
/* Whether the name is one that a hook gives a schema. The user may have a file that ends alike. */
bool folder_names_schema(const char *name);

#endif
