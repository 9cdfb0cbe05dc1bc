/* The schemas of a recording: the layouts that it stores, joined with this release's meanings.
 * Each is loaded once and shared by all processes. All zero is an empty catalog. */
#ifndef FORMAT_CATALOG_H
#define FORMAT_CATALOG_H

#include "schema/meaning.h"

struct catalog {
    struct map entries;
    uint32_t function_count; /* numbers each function, for views that keep a row for each */
};

struct schema *catalog_load(struct catalog *catalog, const char *path, const char *version,
                            struct error *error);
/* The function of that name, which the schema does not describe. */
const struct function *catalog_undescribed(struct catalog *catalog, struct schema *schema,
                                           const char *name);
void catalog_free(struct catalog *catalog);

/* The text of the layout of opencl, hsa or nvtx for an imported trace, which brings none. The
 * caller frees it. */
char *catalog_imported_layout(const char *api);

#endif
