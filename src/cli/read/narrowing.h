/* Leaves the processes that --pid and --ranks did not choose out of a recording, unread. */
#ifndef CLI_READ_NARROWING_H
#define CLI_READ_NARROWING_H

#include "cli/options.h"
#include "format/recording.h"

/* Borrows the options. False if none is chosen, and no more will come. */
bool narrowing_apply(struct recording *recording, const struct options *options,
                     struct error *error);
/* Once it has been read: warns of each number that chose no process. False if none did. */
bool narrowing_explain(const struct recording *recording, const struct options *options,
                       struct text *out, struct error *error);
/* Before a program is run: rank 0 warns of each range of --ranks that lies beyond the job. */
void narrowing_warn_of_job(const struct options *options, struct text *out);

#endif
