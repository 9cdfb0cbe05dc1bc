#include "symbols/demangle.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* The demangler recurses without limit, at worst once for each character. */
enum { STACK_PER_CHARACTER = 1024, LONGEST_ON_OWN_STACK = 2048 };

/* A name may refer back to its own parts, so 300 characters can stand for terabytes. The demangler
 * has no limit but a failed realloc, at which it ends the process. So the linker leads that here.
 */
enum { TEXT_LIMIT = 16 << 20 };
static __thread jmp_buf *escape;

void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *limited_realloc(void *block, size_t size) __asm__("__wrap_realloc");

void *limited_realloc(void *block, size_t size)
{
    if (size <= TEXT_LIMIT || !escape)
        return real_realloc(block, size);
    free(block);
    longjmp(*escape, 1);
}

static void *run_demangler(void *name)
{
    jmp_buf here;
    if (setjmp(here)) {
        escape = NULL;
        return NULL;
    }
    escape = &here;
    char *text = __cxa_demangle(name, NULL, NULL, NULL);
    escape = NULL;
    return text;
}

/* NULL if the name is malformed, or if there is no room for such a stack. */
static char *run_demangler_on_stack(const char *name, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *text = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    if (pthread_create(&thread, &attributes, run_demangler, (void *)name) == 0)
        pthread_join(thread, &text);
    pthread_attr_destroy(&attributes);
    return text;
}

char *demangle(const char *name)
{
    static const char type_prefix[] = "typeinfo name for ";
    /* The demangler also takes bare types, and would turn a kernel called "f" into "float". */
    if (strncmp(name, "_Z", 2) != 0)
        return memory_string(name);
    size_t length = strlen(name);
    char *text = length <= LONGEST_ON_OWN_STACK
                     ? run_demangler((void *)name)
                     : run_demangler_on_stack(name, length * STACK_PER_CHARACTER);
    if (!text)
        return memory_string(name);
    size_t skipped = strlen(type_prefix);
    if (strncmp(text, type_prefix, skipped) == 0)
        memmove(text, text + skipped, strlen(text + skipped) + 1);
    return text;
}
