/* No call says how many arguments a kernel has, so the driver is asked once for each. */
#include "recorder/level_zero/loader.h"

#include "base/hash.h"

enum { ARGUMENT_LIMIT = 1024, PACKED_SIZE = RECORD_WORD + sizeof(uint64_t) };

/* A forked child cannot use the driver, so it never finds this lock held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct set counts;
static struct arena arena;

static uint32_t *count_of(uint64_t kernel)
{
    return (uint32_t *)set_find(&counts, hash_mix(0, kernel));
}

void level_zero_made_kernel(uint64_t handle)
{
    struct ze_kernel_properties properties = {.head.type = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    if (loader.zeKernelGetProperties(handle, &properties) == ZE_RESULT_SUCCESS)
        level_zero_note_kernel_facts(handle, properties.arguments);
    pthread_mutex_lock(&lock);
    uint32_t *count = count_of(handle);
    if (!count && (count = arena_allocate(&arena, sizeof *count)))
        set_add(&counts, hash_mix(0, handle), (uint64_t)count);
    if (count)
        *count = properties.arguments <= ARGUMENT_LIMIT ? properties.arguments : 0;
    pthread_mutex_unlock(&lock);
}

void level_zero_keep_name(uint32_t status, uint64_t description, uint64_t made)
{
    enum { NAME = 24 }; /* in ze_kernel_desc_t */
    if (made_handle(status, made))
        earlier_keep_kernel(level_zero_note_earlier_kernel, made_handle(status, made),
                            (const char *)capture_peek(description + NAME, sizeof(char *), 0));
}

/* Nothing tells an argument's size. Its first word is enough to know a pointer or a handle. */
struct record level_zero_attach_arguments(struct record record, uint64_t kernel, unsigned owner,
                                          uint64_t arguments)
{
    const uint32_t *known = arguments ? count_of(kernel) : NULL;
    uint32_t count = known ? *known : 0;
    uint8_t *to = count ? capture_open(&record, owner, arguments, count * PACKED_SIZE) : NULL;
    for (uint32_t i = 0; to && i < count; i++, to += PACKED_SIZE) {
        uint64_t word = capture_peek(arguments + i * sizeof word, sizeof word, 0);
        word = word ? capture_peek(word, sizeof word, 0) : 0;
        *(uint32_t *)to = sizeof word;
        memcpy(to + RECORD_WORD, &word, sizeof word);
    }
    return record;
}
