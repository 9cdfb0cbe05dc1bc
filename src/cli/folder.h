/* Makes or joins the folder that a launcher records into. Nothing that is not a recording is ever
 * moved or deleted. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "base/error.h"

/* Each returns the absolute path of a recording, which the caller frees. */

/* `*lock` keeps other launchers out until the caller, having made its launch file, closes it. */
char *folder_prepare(const char *path, const char *job, int *lock, struct error *error);
/* A private one, named after the program. */
char *folder_make_temporary(const char *program, struct error *error);

#endif
