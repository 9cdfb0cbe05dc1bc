/* Turns CUPTI's records of what the device did into notes that name the program's calls. */
#ifndef RECORDER_CUDA_ACTIVITY_H
#define RECORDER_CUDA_ACTIVITY_H

#include "recorder/cuda/cupti.h"

/* False without memory. */
bool activity_prepare(void);
/* Whether calls of this function are to be shown to activity_see_call. */
bool activity_wants(uint32_t id, const char *function);

cupti_call_handler activity_see_call;
cupti_buffer_giver activity_give_buffer;
cupti_buffer_taker activity_take_buffer;

/* After a flush. CUPTI keeps a buffer until all its work has ended, which a kernel that hangs never
 * does; but the records before that one are whole. */
void activity_read_ahead(void);

#endif
