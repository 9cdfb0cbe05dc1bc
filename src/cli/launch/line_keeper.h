/* Stores in a recording the source lines of one launch's stacks. It begins while the program runs,
 * since a long run may outlast its files, and the launcher may be killed. */
#ifndef CLI_LAUNCH_LINE_KEEPER_H
#define CLI_LAUNCH_LINE_KEEPER_H

#include "format/recording.h"

struct line_keeper;

/* Takes `family`, from family_open. The lines go into `folder`. */
struct line_keeper *line_keeper_start(struct recording *family, const char *folder);
/* Stores the rest, and frees the keeper, which may be NULL. */
void line_keeper_finish(struct line_keeper *keeper);

#endif
