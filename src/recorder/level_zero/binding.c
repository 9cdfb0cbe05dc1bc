/* The three ways to a function: the loader's symbol, a dispatch table that the loader fills, and an
 * address that the driver gives. Each is led to a wrapper. */
#include "recorder/binding.h"

#include <sys/mman.h>

#include "recorder/level_zero/loader.h"

/* More than any dispatch table has. */
enum { TABLE_SLOTS = 256, TABLE_SIZE = TABLE_SLOTS * sizeof(uint64_t) };

struct loader loader;

static uint32_t unsupported(void)
{
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static void *function_of(const struct gate_library *library, const char *name)
{
    void *function = binding_real(library, name);
    return function ? function : (void *)unsupported;
}

/* The handles of one loader mean nothing to another, so the hook can serve only one. */
static bool serve(const struct gate_library *library)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const struct gate_library *served;
    pthread_mutex_lock(&lock);
    if (!served) {
#define FIND(name, ...) loader.name = function_of(library, #name);
        LOADER_FUNCTIONS(FIND)
        served = library;
    }
    pthread_mutex_unlock(&lock);
    return served == library;
}

static void *wrap(const char *name, void *real)
{
    const struct wrapper *wrapper = wrapper_find(level_zero_wrappers, name);
    return wrapper ? wrapper_claim(wrapper, real) : real;
}

void *level_zero_bind(const struct gate_library *library, const struct gate_function *function)
{
    if (!serve(library)) {
        table_problem("the program has two Level Zero loaders, and calls through the second one "
                      "are not recorded");
        return function->real;
    }
    binding_keep_loaded(function->real);
    table_add_schema(&level_zero_schema, "");
    return wrap(function->name, function->real);
}

void level_zero_resolved(uint32_t status, uint64_t name, uint64_t address)
{
    void *real = (void *)made_handle(status, address);
    if (!real)
        return;
    void *wrapped = *(void **)address = wrap((const char *)name, real);
    if (wrapped == real && strstr((const char *)name, "Capture"))
        level_zero_may_capture();
}

static uint64_t slot_of(uint64_t table, unsigned slot)
{
    return capture_peek(table + slot * sizeof(uint64_t), sizeof(uint64_t), 0);
}

/* A caller that was built with an older header has a shorter table. What the loader changes is
 * known to be part of it. */
void level_zero_filling_table(uint64_t *local, uint64_t table)
{
    uint64_t *before = storage_pages(TABLE_SIZE);
    for (unsigned slot = 0; before && table && slot < TABLE_SLOTS; slot++)
        before[slot] = slot_of(table, slot);
    local[0] = (uint64_t)before;
}

void level_zero_filled_table(const uint64_t *local, uint32_t status, const char *getter,
                             uint64_t table)
{
    uint64_t *before = (uint64_t *)local[0];
    if (!before) {
        table_problem("there was no memory to follow %s; calls through its table are not recorded",
                      getter);
        return;
    }
    for (const struct wrapper *wrapper = level_zero_wrappers; !status && wrapper->name; wrapper++) {
        if (!wrapper->table || strcmp(wrapper->table, getter) != 0)
            continue;
        uint64_t real = slot_of(table, wrapper->slot);
        if (real && real != before[wrapper->slot])
            ((void **)table)[wrapper->slot] = wrapper_claim(wrapper, (void *)real);
    }
    munmap(before, TABLE_SIZE);
}
