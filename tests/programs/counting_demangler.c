/* Preloaded, it tells on standard error of each name that the C++ library is asked to demangle. */
#include <dlfcn.h>
#include <stdio.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *room, int *status)
{
    char *(*real)(const char *, char *, size_t *, int *) = dlsym(RTLD_NEXT, "__cxa_demangle");
    fprintf(stderr, "demangling %s\n", mangled);
    return real(mangled, buffer, room, status);
}
