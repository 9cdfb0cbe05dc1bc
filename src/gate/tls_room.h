/* With an auditor, glibc sizes static thread-local storage before it has loaded the program's
 * libraries, and fits theirs into a small reserve. A program with jemalloc or ThreadSanitizer would
 * not start. So the launcher adds TLS_ROOM to that reserve, and a program that needs more is
 * started again with more, before any of its code has run. */
#ifndef GATE_TLS_ROOM_H
#define GATE_TLS_ROOM_H

#include <stdlib.h>
#include <string.h>

#define TLS_VARIABLE "GLIBC_TUNABLES"
#define TLS_TUNABLE "glibc.rtld.optional_static_tls="

enum { TLS_ROOM = 1024 };

/* The reserve that this value of the variable asks for. The value may be NULL. */
static inline size_t tls_reserve(const char *tunables)
{
    size_t reserve = 512;
    while (tunables && (tunables = strstr(tunables, TLS_TUNABLE)))
        reserve = strtoul(tunables += strlen(TLS_TUNABLE), NULL, 0);
    return reserve;
}

/* For each library that is loaded at the start. May not return. */
void tls_room_take(size_t size);

#endif
