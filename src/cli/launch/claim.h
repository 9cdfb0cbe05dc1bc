/* Lets one launcher at a time make or replace a recording's folder. It rests on the exclusive
 * making of a file, since between hosts flock may be missing or mean nothing. */
#ifndef CLI_LAUNCH_CLAIM_H
#define CLI_LAUNCH_CLAIM_H

#include <stdbool.h>
#include <stdint.h>

#define CLAIM_SUFFIX ".xputrace-claim"

struct claim {
    char *beside, *inside; /* its file; the second is for a parent that cannot be written to */
    const char *held;
    uint64_t rival, rival_since; /* the file that is in the way, and when it was first seen */
    bool is_stuck;               /* it is abandoned, but another user's */
};

void claim_init(struct claim *claim, const char *folder);
/* False while another has it. True also where no claim can be made, and so no recording either. */
bool claim_try(struct claim *claim);
/* Gives it up, if it is held. The claim may be all zero. */
void claim_free(struct claim *claim);

#endif
