/* What the generated hooks include, and the tables through which an API's own code installs
 * them. */
#ifndef RECORDER_HOOKS_H
#define RECORDER_HOOKS_H

#include "recorder/capture.h"
#include "recorder/earlier.h"
#include "recorder/fold.h"
#include "recorder/freed.h"
#include "recorder/table.h"
#include "recorder/window.h"

#define EXPORTED __attribute__((visibility("default")))

/* The size of `local`, in which the functions of hooks.api keep what they need during one call. */
enum { HOOK_LOCAL_WORDS = 4 };

/* hooks[i] records a call of real[i]. A function that is looked up by name has several, since each
 * driver has its own address for it. */
struct wrapper {
    const char *name;
    int slot; /* in the dispatch table, or -1 */
    unsigned instances;
    void **real;
    void *const *hooks;
    const char *table; /* the function that fills the dispatch table, if there are several */
    const char *extension;
    const char *since, *before; /* the versions of the extension that have this signature */
};

/* The hook that records calls of `real`; that itself if all the wrapper's instances are taken. */
void *wrapper_claim(const struct wrapper *wrapper, void *real);
/* NULL if there is none of that name. The last of `wrappers` has no name. */
const struct wrapper *wrapper_find(const struct wrapper *wrappers, const char *name);

struct callback {
    const char *name; /* NULL where no function has this id */
    uint32_t kind;
    /* False if the entry was lost; then `leave` is not called. */
    bool (*enter)(void *const *arguments);
    void (*leave)(void *const *arguments, uint32_t status);
    /* Either may be NULL. `keep` follows every call, recorded or not. */
    void (*keep)(void *const *arguments, uint32_t status);
    struct poll (*poll)(void *const *arguments);
};

struct callback_version {
    const char *name;
    const struct callback *by_id;
    size_t count;
};

#endif
