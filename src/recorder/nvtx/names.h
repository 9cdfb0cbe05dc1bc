/* The forms in which a program gives NVTX a name, each turned into a plain string. No pointer is
 * trusted. A result may still be the program's own wild pointer, which a note leaves out. */
#ifndef RECORDER_NVTX_NAMES_H
#define RECORDER_NVTX_NAMES_H

#include <wchar.h>

/* Room for a name that has to be copied. A longer one is cut. */
struct name_buffer {
    char text[1024];
};

/* As much of it as can be read; never NULL. */
const char *name_copy(struct name_buffer *buffer, const char *name);
const char *name_from_wide(struct name_buffer *buffer, const wchar_t *wide);
/* The message of an nvtxEventAttributes_t, or NULL. */
const char *name_from_attributes(struct name_buffer *buffer, const void *attributes);
/* A copy that lasts for ever, also in a forked child, or NULL. It serves as the handle of a domain
 * or of a registered string, so that using one takes no look-up. */
const char *name_keep(const char *name);

#endif
