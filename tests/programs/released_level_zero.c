/* For keep_released_files.py: a fill, a kernel, a copy, a poll and a leak. */
#include "level_zero_setup.h"

void work_and_leak(void)
{
    char *leaked = take(new_block());
    event_t event = new_event();
    zeEventQueryStatus(event);
    zeCommandListAppendMemoryFill(list, leaked, &zero, 1, SIZE, NO_EVENTS);
    zeCommandListAppendLaunchKernel(list, kernel_on("modify", leaked), &one_group, SIGNALS(event));
    zeCommandListAppendMemoryCopy(other_list, host, leaked, HALF, AFTER(event));
}
