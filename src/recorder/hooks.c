#include "recorder/hooks.h"

void *wrapper_claim(const struct wrapper *wrapper, void *real)
{
    for (unsigned i = 0; i < wrapper->instances; i++) {
        void *held = NULL;
        /* Relaxed: whatever gives the hook's address to another thread orders this store too. */
        if (__atomic_compare_exchange_n(&wrapper->real[i], &held, real, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            held == real)
            return wrapper->hooks[i];
    }
    table_problem("too many libraries offer %s; calls to the later ones are not recorded",
                  wrapper->name);
    return real;
}

const struct wrapper *wrapper_find(const struct wrapper *wrappers, const char *name)
{
    while (wrappers->name && strcmp(wrappers->name, name) != 0)
        wrappers++;
    return wrappers->name ? wrappers : NULL;
}
