/* Tells a use after free from the host's own use of a freed address. A CPU runtime takes its memory
 * from malloc, so the two make the same call, and only the process itself can see a difference.
 * This remembers the latest frees, and looks at the memory when a call names one of them. */
#ifndef RECORDER_FREED_H
#define RECORDER_FREED_H

#include <stdint.h>

#include "recorder/thread.h"

/* A bit for each free that is remembered. */
extern uint64_t freed_in_use;
/* The site that was stored for the call about to be recorded, or 0. A note in between takes it, so
 * it is then stored again. */
extern THREAD_LOCAL uint32_t freed_site;
void freed_renew_site(void);

void freed_note_allocation(uint64_t address, uint64_t size);
/* After the runtime has freed it. */
void freed_note_free(uint64_t address);

typedef void freed_note_function(const void *address, uint32_t reused);
void freed_look(uint64_t address, uint64_t size, freed_note_function *note);

/* Calls `note` if the address was freed lately, and it is clear whether the host has it now. `size`
 * is 0 for a kernel's argument. */
static inline void freed_check(uint64_t address, uint64_t size, freed_note_function *note)
{
    if (__atomic_load_n(&freed_in_use, __ATOMIC_RELAXED))
        freed_look(address, size, note);
}

#endif
