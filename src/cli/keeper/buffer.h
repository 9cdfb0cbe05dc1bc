/* Mapped files are slow on a network file system, and other hosts do not see them change. So there
 * the program writes to a buffer: a folder on its own node, laid out as a recording. These copy
 * what is in it to the real one. */
#ifndef CLI_KEEPER_BUFFER_H
#define CLI_KEEPER_BUFFER_H

#include "cli/keeper/ward.h"

/* Where a recording in `folder` should have its buffer; NULL if it needs none. */
const char *buffer_choose_parent(const char *folder);

/* Writes the copy of a launch page, with a heartbeat. `buffer` is NULL once all has been moved. */
bool buffer_copy_launch(const struct launch_page *page, const char *path, const char *buffer);

/* Each of these returns false if the recording could not take it all. */

/* Gives the ward a home in `folder`, and copies its schemas and what its table has gained. */
bool buffer_copy_table(struct ward *ward, const char *folder);
/* The copy says that the process runs until the ward is settled. */
bool buffer_copy_control(struct ward *ward);
/* Brings a plain copy of the segment up to date, in place, since a reader may have mapped it. */
bool buffer_copy_segment(const struct ward *ward, struct segment *segment);

#endif
