/* This launcher's place in a parallel job, and the paths that are made from it. */
#ifndef CLI_LAUNCH_JOB_H
#define CLI_LAUNCH_JOB_H

#include "base/error.h"

/* From MPI's or Slurm's variables. The caller frees it; it is empty outside a job. */
char *job_name(void);
/* -1 outside a job. */
int job_rank(void);
/* The number of its ranks; 0 if that is not known. */
int job_size(void);
const char *job_host(void);
/* Expands %p, %h, %r, %q{VAR} and %%. The caller frees. */
char *job_expand_path(const char *pattern, struct error *error);

#endif
