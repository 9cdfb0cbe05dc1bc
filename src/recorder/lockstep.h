/* The program's side of lockstep: --halt-on-error, sycl-trace and sycl-sanitize. */
#ifndef RECORDER_LOCKSTEP_H
#define RECORDER_LOCKSTEP_H

/* Waits until the launcher has read this thread's last record, or is gone. May not return. */
void lockstep_wait(void);
/* Before a record is stored, so that what the program has printed comes before its text. */
void lockstep_flush_output(void);

#endif
