/* A library that the gate might disturb: a preloaded one, an auditor, or one with much TLS. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#if defined(PRELOADED)
pid_t getppid(void)
{
    pid_t (*next)(void) = dlsym(RTLD_NEXT, "getppid");
    return next == getppid ? 1 : -next();
}
#elif defined(AUDITOR)
unsigned la_version(unsigned version)
{
    return version;
}

void la_preinit(uintptr_t *cookie) // NOLINT(readability-inconsistent-*)
{
    (void)cookie;
    dprintf(STDOUT_FILENO, "audited\n");
}
#else
#ifndef TLS_SIZE
#define TLS_SIZE (1 << 20)
#endif
static __thread char storage[TLS_SIZE] __attribute__((tls_model("initial-exec"))) = {7};

__attribute__((constructor)) static void announce(void)
{
    dprintf(STDOUT_FILENO, "constructed\n");
}

int gate_library_value(void)
{
    return storage[0] + storage[TLS_SIZE - 1]++;
}
#endif
