/* Finds a symbol that one loaded module exports. Unlike dlsym it takes no lock, allocates nothing,
 * leaves dlerror alone, and sees a library that was opened with RTLD_LOCAL. */
#ifndef RECORDER_PYTHON_EXPORTS_H
#define RECORDER_PYTHON_EXPORTS_H

#include <link.h>

/* NULL if the module does not define it. */
void *exports_find(const struct dl_phdr_info *module, const char *name);

#endif
