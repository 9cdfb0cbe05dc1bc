/* What the hook uses of CUPTI, the toolkit's library for device times. It is opened at run time.
 * These layouts are the same in CUDA 12 and 13. */
#ifndef RECORDER_CUDA_CUPTI_H
#define RECORDER_CUDA_CUPTI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CUPTI_DRIVER_DOMAIN = 1, CUPTI_ENTER = 0, CUPTI_FLUSH_FORCED = 1, CUPTI_IS_TAKEN = 39 };
enum { CUPTI_COPY = 1, CUPTI_FILL = 2, CUPTI_KERNEL = 10, CUPTI_PEER_COPY = 22 };

struct cupti_call {
    uint32_t site;
    uint32_t others[15];
    uint32_t correlation;
};

struct cupti_activity {
    uint32_t kind;
    uint8_t copy_kind;
    uint64_t bytes; /* not of a kernel */
    uint64_t start, end;
    union {
        struct {
            uint32_t others[3], correlation;
        } copy; /* or a fill */
        struct {
            uint32_t others[7], correlation;
        } peer_copy;
        struct {
            uint32_t others[15], correlation;
            uint64_t grid;
            const char *name;
        } kernel;
    };
};

typedef void cupti_call_handler(void *, uint32_t domain, uint32_t id, const struct cupti_call *);
typedef void cupti_buffer_giver(uint8_t **buffer, size_t *size, size_t *record_limit);
typedef void cupti_buffer_taker(void *, uint32_t, uint8_t *buffer, size_t size, size_t filled);

/* Each returns 0 for success. */
struct cupti {
    int (*Subscribe)(void **subscriber, cupti_call_handler *, void *);
    int (*Unsubscribe)(void *subscriber);
    int (*GetCallbackName)(uint32_t domain, uint32_t id, const char **name);
    int (*EnableCallback)(uint32_t enable, void *subscriber, uint32_t domain, uint32_t id);
    int (*GetTimestamp)(uint64_t *);
    int (*ActivityRegisterCallbacks)(cupti_buffer_giver *, cupti_buffer_taker *);
    int (*ActivityEnable)(uint32_t kind);
    int (*ActivityDisable)(uint32_t kind);
    int (*ActivityFlushAll)(uint32_t flags);
    int (*ActivityGetNextRecord)(uint8_t *buffer, size_t filled, struct cupti_activity **);
};

extern struct cupti cupti;

/* Fills `cupti`, from the program's own copy if it has one. False if there is none anywhere. */
bool cupti_open(void);

#endif
