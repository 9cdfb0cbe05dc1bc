/* A launch does not say how many parameters its kernel has, or how large they are. The driver is
 * asked once for each kernel. */
#include "recorder/cuda/hook.h"

#include <errno.h>

#include "base/hash.h"

/* The driver allows 32,764 bytes of parameters. */
enum { PARAMETER_LIMIT = 4096, PARAMETERS_SIZE_LIMIT = 32 << 10 };
/* The keys in `extra`: CU_LAUNCH_PARAM_END, _BUFFER_POINTER and _BUFFER_SIZE. */
enum { EXTRA_END, EXTRA_BUFFER, EXTRA_SIZE, EXTRA_LIMIT = 16 };

struct layout {
    uint32_t count, packed_size;
    struct parameter {
        uint16_t offset, size;
    } parameters[];
};

struct known_kernel {
    const struct layout *layout; /* NULL if the driver does not tell */
    uint64_t epoch;
};

static uint64_t forgettings;

/* A forked child cannot use the driver, so it never finds this lock held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct set kernels, layouts;
static struct arena arena;

/* A launch takes a CUfunction or a CUkernel, and each has its own questions. */
static const struct questions {
    const char *name, *parameter;
} questions[] = {{"cuKernelGetName", "cuKernelGetParamInfo"},
                 {"cuFuncGetName", "cuFuncGetParamInfo"}};

/* Kernels with the same parameters share one. */
static const struct layout *keep(const struct layout *layout)
{
    size_t size = sizeof *layout + layout->count * sizeof layout->parameters[0];
    uint64_t hash = hash_bytes(0, layout, size);
    struct layout *kept = (struct layout *)set_find(&layouts, hash);
    if (!kept && (kept = arena_allocate(&arena, size)))
        set_add(&layouts, hash, (uint64_t)memcpy(kept, layout, size));
    return kept;
}

static const struct layout *ask_layout(uint64_t kernel, const char *question)
{
    static union {
        struct layout layout;
        char room[sizeof(struct layout) + PARAMETER_LIMIT * sizeof(struct parameter)];
    } answer;
    struct layout *layout = &answer.layout;
    uint32_t (*ask)(uint64_t, size_t, size_t *, size_t *) = cuda_real(question), status = 0;
    size_t offset, size;
    *layout = (struct layout){0};
    while (ask && layout->count < PARAMETER_LIMIT &&
           !(status = ask(kernel, layout->count, &offset, &size)) &&
           size <= PARAMETERS_SIZE_LIMIT && offset <= PARAMETERS_SIZE_LIMIT - size) {
        layout->parameters[layout->count++] = (struct parameter){offset, size};
        layout->packed_size += RECORD_WORD + record_padded(size);
    }
    /* That is how the list ends. */
    return status == CUDA_ERROR_INVALID_VALUE ? keep(layout) : NULL;
}

static const struct layout *learn(uint64_t kernel)
{
    if (!cuda_real("cuFuncGetParamInfo") && !cuda_real("cuKernelGetParamInfo"))
        table_notice(
            "this CUDA driver does not tell a kernel's parameters, so they are not recorded "
            "or checked; that needs CUDA 12.4");
    for (size_t i = 0; i < sizeof questions / sizeof questions[0]; i++) {
        uint32_t (*ask_name)(const char **, uint64_t) = cuda_real(questions[i].name);
        const char *name = NULL;
        if (ask_name && ask_name(&name, kernel) != CUDA_SUCCESS)
            continue;
        if (name)
            cuda_note_kernel_facts(kernel, name);
        const struct layout *layout = ask_layout(kernel, questions[i].parameter);
        if (layout || name)
            return layout;
    }
    return NULL;
}

__attribute__((noinline)) static const struct layout *learn_once(uint64_t kernel, uint64_t now)
{
    int saved = errno;
    pthread_mutex_lock(&lock);
    struct known_kernel *known = (struct known_kernel *)set_find(&kernels, hash_mix(0, kernel));
    if (!known && (known = arena_allocate(&arena, sizeof *known)))
        set_add(&kernels, hash_mix(0, kernel), (uint64_t)known);
    if (known && known->epoch != now) {
        __atomic_store_n(&known->layout, learn(kernel), __ATOMIC_RELEASE);
        /* Release, paired with the acquire in look_up. */
        __atomic_store_n(&known->epoch, now, __ATOMIC_RELEASE);
    }
    const struct layout *layout = known ? known->layout : NULL;
    pthread_mutex_unlock(&lock);
    errno = saved;
    return layout;
}

static const struct layout *look_up(uint64_t kernel, uint64_t now)
{
    struct known_kernel *known = (struct known_kernel *)set_find(&kernels, hash_mix(0, kernel));
    /* Acquire, paired with the release in learn_once. */
    if (known && __atomic_load_n(&known->epoch, __ATOMIC_ACQUIRE) == now)
        return __atomic_load_n(&known->layout, __ATOMIC_ACQUIRE);
    return kernel ? learn_once(kernel, now) : NULL;
}

__attribute__((noinline)) static const struct layout *remember(uint64_t key, uint64_t kernel,
                                                               uint64_t now)
{
    const struct layout *layout = look_up(kernel, now);
    if (thread_scratch())
        this_thread->memos[key % THREAD_MEMOS] = (struct thread_memo){key, layout};
    return layout;
}

HOT void cuda_see_kernel(uint64_t *local, uint64_t kernel)
{
    uint64_t now = 1 + __atomic_load_n(&forgettings, __ATOMIC_RELAXED),
             key = hash_mix(hash_mix(0, now), kernel);
    const struct thread_memo *memo = &this_thread->memos[key % THREAD_MEMOS];
    local[0] = (uint64_t)(memo->key == key ? memo->value : remember(key, kernel, now));
}

void cuda_forget_kernels(void)
{
    __atomic_fetch_add(&forgettings, 1, __ATOMIC_RELAXED);
}

INLINE uint64_t word_at(uint64_t array, size_t index)
{
    const uint64_t *word = (const uint64_t *)array + index;
    return readable(&this_thread->pages, (uintptr_t)word, sizeof *word) ? *word : 0;
}

static uint64_t extra_value(uint64_t extra, uint64_t key)
{
    for (size_t i = 0; i < EXTRA_LIMIT && word_at(extra, i) != EXTRA_END; i += 2)
        if (word_at(extra, i) == key)
            return word_at(extra, i + 1);
    return 0;
}

/* A framework's launch has a kilobyte of parameters, and waiting for that much fresh memory is most
 * of its cost. The driver takes microseconds, in which the next launches' share can arrive. */
static void fetch_ahead(struct record record)
{
    enum { DISTANCE = 4096, LINE = 64 };
    for (const uint8_t *at = record.start; at < record.end + 2 * LINE; at += LINE)
        __builtin_prefetch(at + DISTANCE, 0, 2);
}

/* Returns where the next one goes. One that cannot be read is left as zeros. Most are numbers, and
 * take the same steps whatever their size, since no branch on it could be predicted. */
INLINE uint8_t *store_parameter(struct readable_pages *pages, uint8_t *to, uint64_t from,
                                uint32_t size)
{
    uint64_t number;
    *(uint32_t *)to = size;
    to += RECORD_WORD;
    if (size - 1 < sizeof number && readable_known(pages, from, sizeof number)) {
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): page 0 is not readable
        memcpy(&number, (const void *)from, sizeof number);
        number &= UINT64_MAX >> CHAR_BIT * (sizeof number - size);
        memcpy(to, &number, sizeof number);
    } else if (size && readable(pages, from, size)) {
        capture_copy(to, from, size);
    }
    return to + record_padded(size);
}

INLINE void store_list(uint8_t *to, const struct layout *layout, uint64_t params)
{
    struct readable_pages *pages = &this_thread->pages;
    for (uint32_t i = 0, count = layout->count; i < count; i++)
        to = store_parameter(pages, to, word_at(params, i), layout->parameters[i].size);
}

__attribute__((noinline)) static void store_buffer(uint8_t *to, const struct layout *layout,
                                                   uint64_t extra)
{
    uint64_t buffer = extra_value(extra, EXTRA_BUFFER);
    uint64_t size = buffer ? word_at(extra_value(extra, EXTRA_SIZE), 0) : 0;
    for (uint32_t i = 0; i < layout->count; i++) {
        struct parameter parameter = layout->parameters[i];
        bool is_given = parameter.offset + parameter.size <= size;
        to = store_parameter(&this_thread->pages, to, is_given ? buffer + parameter.offset : 0,
                             parameter.size);
    }
}

INLINE struct record attach(struct record record, const struct layout *layout, unsigned owner,
                            uint64_t params, uint64_t extra)
{
    uint8_t *to = layout && (params || extra)
                      ? capture_open(&record, owner, params ? params : extra, layout->packed_size)
                      : NULL;
    if (to && params)
        store_list(to, layout, params);
    else if (to)
        store_buffer(to, layout, extra);
    fetch_ahead(record);
    return record;
}

/* Where there is an `extra`, it is the parameter after `kernelParams`. */
HOT struct record cuda_attach_arguments(struct record record, const uint64_t *local, unsigned owner,
                                        uint64_t params, uint64_t extra)
{
    return attach(record, (const struct layout *)local[0], params ? owner : owner + 1, params,
                  extra);
}

/* The words of CUDA_KERNEL_NODE_PARAMS, and where it lies in CUgraphNodeParams. */
enum { NODE_FUNC = 0, NODE_PARAMS = 5, NODE_EXTRA = 6, NODE_KERN = 7, NODE_IN_ANY = 16 };

void cuda_see_node(uint64_t *local, uint64_t node, enum node_form form)
{
    if (form == NODE_OF_ANY_TYPE &&
        capture_peek(node, sizeof(uint32_t), UINT32_MAX) != CU_GRAPH_NODE_TYPE_KERNEL)
        return;
    node = local[1] = node + (form == NODE_OF_ANY_TYPE ? NODE_IN_ANY : 0);
    uint64_t kernel = word_at(node, NODE_FUNC);
    cuda_see_kernel(local, kernel || form == NODE_WITHOUT_KERN ? kernel : word_at(node, NODE_KERN));
}

struct record cuda_attach_node(struct record record, const uint64_t *local)
{
    return local[0] ? attach(record, (const struct layout *)local[0], ATTACHMENT_BY_ADDRESS,
                             word_at(local[1], NODE_PARAMS), word_at(local[1], NODE_EXTRA))
                    : record;
}

/* An image is PTX text, an ELF file or a fat binary, and the last two start with other bytes. */
struct record cuda_attach_ptx(struct record record, unsigned owner, uint64_t image)
{
    char first = (char)capture_peek(image, 1, 0);
    return first && strchr("/. \t\r\n", first) ? capture_string(record, owner, image, 0) : record;
}
