/* The recorder as NVTX's tool. Each library that uses NVTX has its own copy of it, which loads the
 * recorder on its first call and hands over its own tables of functions to fill. */
#include "nvtx_hooks.h"
#include "recorder/nvtx/names.h"
#include "recorder/nvtx/ranges.h"

enum { EXPORT_CALLBACKS = 1, MODULE_CORE = 1, MODULE_DOMAINS = 5 };

/* What a push or pop returns when no tool counts levels. So the program sees what it sees alone. */
enum { LEVEL_NOT_TRACKED = -2 };

typedef void (*any_function)(void);

struct callback_exports {
    size_t size;
    int (*get_functions)(int module, any_function ***places, unsigned *count);
};

static void mark(const char *name)
{
    nvtx_note_mark(name, NULL);
}

static void mark_wide(const wchar_t *name)
{
    struct name_buffer buffer;
    mark(name_from_wide(&buffer, name));
}

static void mark_in(const char *domain, const void *attributes)
{
    struct name_buffer buffer;
    nvtx_note_mark(name_from_attributes(&buffer, attributes), domain);
}

static void mark_described(const void *attributes)
{
    mark_in(NULL, attributes);
}

static uint64_t start(const char *name)
{
    return range_start(NULL, name);
}

static uint64_t start_wide(const wchar_t *name)
{
    struct name_buffer buffer;
    return start(name_from_wide(&buffer, name));
}

static uint64_t start_in(const char *domain, const void *attributes)
{
    struct name_buffer buffer;
    return range_start(domain, name_from_attributes(&buffer, attributes));
}

static uint64_t start_described(const void *attributes)
{
    return start_in(NULL, attributes);
}

static void end_in(const char *domain, uint64_t id)
{
    (void)domain;
    range_end(id);
}

static int push(const char *name)
{
    range_push(NULL, name);
    return LEVEL_NOT_TRACKED;
}

static int push_wide(const wchar_t *name)
{
    struct name_buffer buffer;
    return push(name_from_wide(&buffer, name));
}

static int push_in(const char *domain, const void *attributes)
{
    struct name_buffer buffer;
    range_push(domain, name_from_attributes(&buffer, attributes));
    return LEVEL_NOT_TRACKED;
}

static int push_described(const void *attributes)
{
    return push_in(NULL, attributes);
}

static int pop_in(const char *domain)
{
    range_pop(domain);
    return LEVEL_NOT_TRACKED;
}

static int pop(void)
{
    return pop_in(NULL);
}

static const char *keep_wide(const wchar_t *name)
{
    struct name_buffer buffer;
    return name_keep(name_from_wide(&buffer, name));
}

static const char *register_string(const char *domain, const char *string)
{
    (void)domain;
    return name_keep(string);
}

static const char *register_wide(const char *domain, const wchar_t *string)
{
    (void)domain;
    return keep_wide(string);
}

/* NVTX makes each function that is not here do nothing. */
static const struct {
    int module;
    unsigned id;
    any_function function;
} functions[] = {
    {MODULE_CORE, 1, (any_function)mark_described},
    {MODULE_CORE, 2, (any_function)mark},
    {MODULE_CORE, 3, (any_function)mark_wide},
    {MODULE_CORE, 4, (any_function)start_described},
    {MODULE_CORE, 5, (any_function)start},
    {MODULE_CORE, 6, (any_function)start_wide},
    {MODULE_CORE, 7, (any_function)range_end},
    {MODULE_CORE, 8, (any_function)push_described},
    {MODULE_CORE, 9, (any_function)push},
    {MODULE_CORE, 10, (any_function)push_wide},
    {MODULE_CORE, 11, (any_function)pop},
    {MODULE_DOMAINS, 1, (any_function)mark_in},
    {MODULE_DOMAINS, 2, (any_function)start_in},
    {MODULE_DOMAINS, 3, (any_function)end_in},
    {MODULE_DOMAINS, 4, (any_function)push_in},
    {MODULE_DOMAINS, 5, (any_function)pop_in},
    {MODULE_DOMAINS, 10, (any_function)register_string},
    {MODULE_DOMAINS, 11, (any_function)register_wide},
    {MODULE_DOMAINS, 12, (any_function)name_keep}, /* creates a domain */
    {MODULE_DOMAINS, 13, (any_function)keep_wide},
};

/* Ranges describe the calls of any API, so --api does not choose them. Returns 0 to decline. */
EXPORTED int InitializeInjectionNvtx2(const void *(*get_exports)(uint32_t id))
{
    const struct callback_exports *exports = process ? get_exports(EXPORT_CALLBACKS) : NULL;
    if (!exports || exports->size < sizeof *exports)
        return 0;
    table_add_schema(&nvtx_schema, "");
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        any_function **places;
        unsigned count;
        if (exports->get_functions(functions[i].module, &places, &count) &&
            functions[i].id < count && places[functions[i].id])
            *places[functions[i].id] = functions[i].function;
    }
    return 1;
}
