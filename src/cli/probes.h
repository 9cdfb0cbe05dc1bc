/* For `doctor`: a smallest program for each runtime, which loads it and prints what it finds. */
#ifndef CLI_PROBES_H
#define CLI_PROBES_H

#include "text/text.h"

enum { PROBE_ABSENT = 3 };

struct probe {
    const char *api, *title, *library;
    void (*use)(void *library, struct text *out);
    const char *if_absent, *if_not_attached;
};

extern const struct probe probes[];
extern const size_t probe_count;

/* In a process of its own. Returns its exit status. */
int probe_run(const struct probe *probe);

#endif
