/* The SYCL and Unified Runtime hook is an XPTI dispatcher, named in XPTI_FRAMEWORK_DISPATCHER,
 * or a subscriber under Intel's. XPTI's headers are C++, so the layouts that cross its interface
 * are declared here; tests/programs/xpti_client.cpp holds them against the real ones. */
#ifndef RECORDER_XPTI_XPTI_H
#define RECORDER_XPTI_XPTI_H

#include <stddef.h>
#include <stdint.h>

enum xpti_trace_type {
    XPTI_GRAPH_CREATE = 2,
    XPTI_NODE_CREATE = 4,
    XPTI_EDGE_CREATE = 6,
    XPTI_TASK_BEGIN = 10,
    XPTI_TASK_END = 11,
    XPTI_SIGNAL = 16,
    XPTI_WAIT_BEGIN = 22,
    XPTI_WAIT_END = 23,
    XPTI_CALL_BEGIN = 28,
    XPTI_CALL_END = 29,
    XPTI_QUEUE_CREATE = 42,
    XPTI_QUEUE_DESTROY = 43,
    XPTI_DIAGNOSTICS = 126,
};

enum xpti_value_type {
    XPTI_BINARY,
    XPTI_STRING,
    XPTI_SIGNED,
    XPTI_UNSIGNED,
    XPTI_FLOATING,
    XPTI_BOOLEAN
};

enum { XPTI_SUCCESS = 0 };
#define XPTI_NOT_FOUND ((int32_t)0x80004004)
#define XPTI_NO_LINE UINT32_MAX

struct xpti_payload {
    const char *name, *stack_trace, *file;
    uint32_t line, column;
    const void *code_address;
    uint64_t internal, flags;
    uint64_t uid[3];
};

struct xpti_event {
    uint64_t unique_id, data_id, instance_id;
    uint16_t event_type, activity_type;
    uint32_t unused;
    uint64_t source_id, target_id;
    struct xpti_payload *payload;
    uint64_t metadata[7]; /* a C++ map, which the runtimes leave to the dispatcher */
    void *user_data;
    uint64_t flags;
};

struct xpti_object {
    size_t size;
    const char *bytes;
    uint8_t type;
};

/* The start of libstdc++'s unordered_map, in which Intel's framework keeps an event's metadata. */
struct xpti_metadata {
    const void *buckets;
    size_t bucket_count;
    const struct xpti_metadata_node {
        const struct xpti_metadata_node *next;
        int32_t key, object;
    } * first;
};

struct xpti_call {
    uint32_t id;
    const char *name;
    void *const *arguments;
    const uint32_t *result;
    void *user_data;
};

#endif
