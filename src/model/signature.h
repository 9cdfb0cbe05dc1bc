/* What a C++ kernel's name tells of its parameters. */
#ifndef MODEL_SIGNATURE_H
#define MODEL_SIGNATURE_H

#include <stdint.h>

/* A bit for each of the first 64 that is a pointer to const. The name is demangled. */
uint64_t signature_readers(const char *name);

#endif
