/* A library as the loader has just mapped it, before it is relocated. */
#ifndef GATE_IMAGE_H
#define GATE_IMAGE_H

#include <link.h>
#include <stdbool.h>

struct image {
    struct link_map *map;
    const char *soname; /* its file's name if it has none */
    const char *strings;
    Elf64_Dyn *symbols; /* the entry through which the loader finds them */
    const uint32_t *hash, *gnu_hash;
};

/* False for what is no ordinary shared library. */
bool image_open(struct image *image, struct link_map *map);
size_t image_symbol_count(const struct image *image);
/* With room to align it. */
size_t image_tls_size(const struct image *image);
bool image_mentions(const struct image *image, const char *word);

#endif
