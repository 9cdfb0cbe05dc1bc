/* The CUDA hook stands before the driver, libcuda, through which every runtime and library goes.
 * hooks.api places these functions in its wrappers. */
#ifndef RECORDER_CUDA_HOOK_H
#define RECORDER_CUDA_HOOK_H

#include "cuda_hooks.h"
#include "recorder/binding.h"

/* binding.c */
/* The driver's own function, for questions that are not recorded; NULL if it has none. */
void *cuda_real(const char *name);
void cuda_resolved(uint32_t status, uint64_t address_out, uint64_t name);

/* facts.c */
void cuda_describe_context(uint32_t status, uint64_t context_out, uint64_t device);
void cuda_see_attributes(uint64_t config);
void cuda_ask_for_size(uint64_t *size_out, uint64_t *local);
void cuda_note_loan(uint32_t status, uint64_t address_out, uint64_t size_out, bool is_managed);

/* kernels.c. `local` carries a kernel's layout from the first of a pair to the second. */
void cuda_see_kernel(uint64_t *local, uint64_t kernel);
struct record cuda_attach_arguments(struct record record, const uint64_t *local, unsigned owner,
                                    uint64_t params, uint64_t extra);
/* The description passes these as numbers. */
enum node_form { NODE_WITHOUT_KERN = 0, NODE_WITH_KERN = 1, NODE_OF_ANY_TYPE = 2 };
void cuda_see_node(uint64_t *local, uint64_t node, enum node_form form);
struct record cuda_attach_node(struct record record, const uint64_t *local);
struct record cuda_attach_ptx(struct record record, unsigned owner, uint64_t image);
/* Handles of kernels may now come to name others. */
void cuda_forget_kernels(void);

/* timing.c */
void cuda_start_timing(void);
void cuda_flush_times(void);

#endif
