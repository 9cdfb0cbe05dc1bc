/* A private temporary folder that nobody needs once its maker has ended. The maker holds a lock on
 * it, so the next one can tell, and remove, those whose makers were killed. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include "base/error.h"

struct scratch {
    char *path; /* absolute; NULL if there is none */
    int lock;
};

bool scratch_make(struct scratch *scratch, struct error *error);
/* With all that is in it. The scratch may be all zero. */
void scratch_remove(struct scratch *scratch);

#endif
