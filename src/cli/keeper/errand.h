/* Packs one segment into a new file, on a thread of its own. A thread at idle priority cannot get
 * its priority back and may not run for seconds, so nobody ever has to wait for one. */
#ifndef CLI_KEEPER_ERRAND_H
#define CLI_KEEPER_ERRAND_H

#include <stdbool.h>
#include <stdint.h>

enum errand_pace { PACE_IDLE, PACE_NORMAL, PACE_AT_ONCE };

struct errand;

/* Wakes those who wait on `bell` when it is over. The errand must be ended or abandoned. */
struct errand *errand_start(const char *from, const char *to, enum errand_pace pace,
                            uint32_t *bell);
enum errand_pace errand_pace(const struct errand *errand);
bool errand_is_over(const struct errand *errand);
/* For one that is over: gives the file its name. False if it failed, and has left no file. */
bool errand_end(struct errand *errand);
/* It will leave no file. `errand` may be NULL. */
void errand_abandon(struct errand *errand);

#endif
