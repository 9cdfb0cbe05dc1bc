/* For the window, on the test driver. It is run with --paused. */
#include "level_zero_setup.h"
#include "window_steps.h"

/* Of the immediate launches one lies before the window and two in it. A regular list is filled
 * before it, and executed once on each side. */
void earlier_kernels(void)
{
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    list_t regular = new_regular_list(0);
    zeCommandListAppendLaunchKernel(regular, kernel_on("inspect", other_block), &one_group,
                                    NO_EVENTS);
    zeCommandListClose(regular);
    for (int round = 1; round <= 2; round++) {
        for (int i = 0; i < round; i++)
            zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS);
        zeCommandListAppendMemoryCopy(list, host, block, SIZE, NO_EVENTS);
        zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);
        zeCommandQueueSynchronize(queue, FOREVER);
        finish(list);
        set_paused(round == 2);
    }
}
