/* Finds which known word a mistyped one was meant to be. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include <stddef.h>

/* Start it with the typed word and zeros, then offer each known word. */
struct nearest {
    const char *typed;
    const char *word;
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *word);

#endif
