/* The program's side of --halt-on-error. */
#ifndef RECORDER_LOCKSTEP_H
#define RECORDER_LOCKSTEP_H

/* Waits until the launcher has read this thread's last record, or is gone. May not return. */
void lockstep_wait(void);

#endif
