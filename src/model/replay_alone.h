/* Replays one process of a recording, up to now, and touches no file of the others. */
#ifndef MODEL_REPLAY_ALONE_H
#define MODEL_REPLAY_ALONE_H

#include "model/replay.h"

/* The other arguments are as for replay_new. */
void replay_alone(struct process *process, struct observer *const *observers, size_t count,
                  const char *apis);

#endif
