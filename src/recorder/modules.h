/* Keeps the table's list of loaded programs and libraries up to date, so that addresses can
 * become source lines later. */
#ifndef RECORDER_MODULES_H
#define RECORDER_MODULES_H

/* Call it without the process's lock. */
void modules_update(void);

#endif
