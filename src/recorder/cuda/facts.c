/* Asks the driver for what the calls themselves do not say about contexts and memory. */
#include "recorder/cuda/hook.h"

void cuda_describe_context(uint32_t status, uint64_t context_out, uint64_t device)
{
    uint32_t (*ask)(int *, uint32_t, int) = status ? NULL : cuda_real("cuDeviceGetAttribute");
    uint32_t (*ask_name)(char *, int, int) = cuda_real("cuDeviceGetName");
    int multiprocessors = 0;
    char name[256] = "";
    if (!ask || ask(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, (int)device))
        return;
    if (ask_name)
        ask_name(name, sizeof name - 1, (int)device);
    cuda_note_context_facts(*(uint64_t *)context_out, multiprocessors, name);
}

void cuda_ask_for_size(uint64_t *size_out, uint64_t *local)
{
    if (!*size_out)
        *size_out = (uint64_t)local;
}

void cuda_note_loan(uint32_t status, uint64_t address_out, uint64_t size_out, bool is_managed)
{
    if (status || !address_out)
        return;
    uint64_t address = *(uint64_t *)address_out, size = size_out ? *(uint64_t *)size_out : 0, start;
    uint32_t (*ask)(uint64_t *, uint64_t *, uint64_t) =
        size ? NULL : cuda_real("cuMemGetAddressRange_v2");
    if (ask && ask(&start, &size, address) == CUDA_SUCCESS)
        size -= address - start;
    cuda_note_borrowed_memory((const void *)address, size, is_managed);
}

HOT void cuda_see_attributes(uint64_t config)
{
    /* In CUlaunchConfig, and of CUlaunchAttribute, which starts with its id. */
    enum { ATTRIBUTES = 40, COUNT = 48, SIZE = 72, LIMIT = 32 };
    uint64_t count = capture_peek(config + COUNT, sizeof(uint32_t), 0);
    uint64_t attributes = count ? capture_peek(config + ATTRIBUTES, sizeof(uint64_t), 0) : 0;
    for (uint64_t i = 0; i < count && i < LIMIT; i++) {
        uint64_t id = capture_peek(attributes + i * SIZE, sizeof(uint32_t), 0);
        if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
            id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
            cuda_note_early_event();
    }
}
