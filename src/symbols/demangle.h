/* Turns C++ linkage names into what the programmer wrote. The caller frees each result. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

/* A copy if `name` is not mangled. A type-info name ("_ZTS..."), which is how SYCL names its
 * kernels, gives the type alone. */
char *demangle(const char *name);

#endif
