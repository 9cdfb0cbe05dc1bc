#include "model/replay_alone.h"

void replay_alone(struct process *process, struct observer *const *observers, size_t count,
                  const char *apis)
{
    struct recording alone = *process->recording;
    alone.processes.items = &process;
    alone.processes.count = 1;
    struct reader *reader = reader_new(&alone, false);
    struct replay *replay = replay_new(reader, observers, count, apis);
    replay_run(replay);
    replay_free(replay);
    reader_free(reader);
}
