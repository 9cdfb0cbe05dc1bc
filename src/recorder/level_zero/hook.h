/* The Level Zero hook stands in for the loader's functions, by way of the gate. hooks.api places
 * the functions that are declared here. */
#ifndef RECORDER_LEVEL_ZERO_HOOK_H
#define RECORDER_LEVEL_ZERO_HOOK_H

#include "level_zero_hooks.h"

/* binding.c */
void level_zero_resolved(uint32_t status, uint64_t name, uint64_t address);
void level_zero_filling_table(uint64_t *local, uint64_t table);
void level_zero_filled_table(const uint64_t *local, uint32_t status, const char *getter,
                             uint64_t table);

/* facts.c */
void level_zero_describe_queue(uint32_t status, uint64_t device, uint64_t made);
void level_zero_describe_list(uint32_t status, uint64_t device, uint64_t made);
void level_zero_describe_pool(uint32_t status, uint64_t description, uint64_t made);
void level_zero_building(uint64_t *local, uint64_t log);
void level_zero_built(const uint64_t *local, uint32_t status, uint64_t log);

/* kernels.c */
void level_zero_keep_name(uint32_t status, uint64_t description, uint64_t made);
struct record level_zero_attach_arguments(struct record record, uint64_t kernel, unsigned owner,
                                          uint64_t arguments);

/* events.c */
void level_zero_made_context(uint32_t status, uint64_t driver, uint64_t made);
void level_zero_saw_context(uint64_t driver, uint64_t handle);
void level_zero_making_pool(uint64_t *local, uint64_t context, uint64_t *description);
void level_zero_made_pool(const uint64_t *local, uint32_t status, uint64_t context,
                          uint64_t description, uint64_t made);
void level_zero_told_pool_flags(uint32_t status, uint64_t handle, uint64_t flags);
void level_zero_made_event(uint32_t status, uint64_t pool, uint64_t made);
void level_zero_made_counter_event(uint32_t status, uint64_t context, uint64_t description,
                                   uint64_t made);

/* measurements.c */
void level_zero_ending_context(uint64_t handle);
void level_zero_ending_pool(uint64_t handle);
void level_zero_changing_event(uint64_t handle);
void level_zero_ending_event(uint64_t handle);
void level_zero_waited(uint32_t status, uint64_t event);

/* work.c */
void level_zero_see_kernel(uint64_t *local, uint64_t kernel);
void level_zero_see_copy(uint64_t *local, uint64_t to, uint64_t from, uint64_t size);
void level_zero_see_region(uint64_t *local, uint64_t to, uint64_t from, uint64_t region);
void level_zero_see_fill(uint64_t *local, uint64_t size);
void level_zero_see_other_work(uint64_t *local);

/* lists.c */
void level_zero_made_queue(uint32_t status, uint64_t context, uint64_t device, uint64_t made);
void level_zero_made_list(uint32_t status, uint64_t context, uint64_t device, uint64_t description,
                          uint64_t made);
void level_zero_emptying_list(uint64_t handle);
void level_zero_ending_list(uint64_t handle);
void level_zero_may_capture(void);
void level_zero_appending(uint64_t *local, uint64_t handle, uint64_t *signal);
void level_zero_appended(const uint64_t *local, uint32_t status, uint64_t handle, uint64_t signal);
void level_zero_executing(uint64_t handle, uint64_t count, uint64_t lists_run);
void level_zero_executed(uint32_t status, uint64_t handle, uint64_t count, uint64_t lists_run);

#endif
