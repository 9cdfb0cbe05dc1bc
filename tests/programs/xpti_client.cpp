// Holds the dispatcher's C declarations against XPTI's own C++ headers, and uses it as releases
// after 2025.3 do: through the objects of xptiCreateTracepoint.
#include <xpti/xpti_trace_framework.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "recorder/xpti/xpti.h"

#define SAME_FIELD(ours, our_field, theirs, their_field)                              \
    static_assert(offsetof(ours, our_field) == offsetof(xpti::theirs, their_field) && \
                  sizeof(ours::our_field) == sizeof(std::declval<xpti::theirs>().their_field))
#define SAME_VALUE(ours, theirs) static_assert(int64_t(ours) == int64_t(xpti::theirs))
#define EXPECT(condition) ((condition) ? void() : (std::puts(#condition), std::exit(1)))

static_assert(sizeof(xpti_payload) == sizeof(xpti::payload_t));
SAME_FIELD(xpti_payload, name, payload_t, name);
SAME_FIELD(xpti_payload, stack_trace, payload_t, stack_trace);
SAME_FIELD(xpti_payload, file, payload_t, source_file);
SAME_FIELD(xpti_payload, line, payload_t, line_no);
SAME_FIELD(xpti_payload, column, payload_t, column_no);
SAME_FIELD(xpti_payload, code_address, payload_t, code_ptr_va);
SAME_FIELD(xpti_payload, internal, payload_t, internal);
SAME_FIELD(xpti_payload, flags, payload_t, flags);
SAME_FIELD(xpti_payload, uid, payload_t, uid);

static_assert(sizeof(xpti_event) == sizeof(xpti::trace_event_data_t));
SAME_FIELD(xpti_event, unique_id, trace_event_data_t, unique_id);
SAME_FIELD(xpti_event, data_id, trace_event_data_t, data_id);
SAME_FIELD(xpti_event, instance_id, trace_event_data_t, instance_id);
SAME_FIELD(xpti_event, event_type, trace_event_data_t, event_type);
SAME_FIELD(xpti_event, activity_type, trace_event_data_t, activity_type);
SAME_FIELD(xpti_event, source_id, trace_event_data_t, source_id);
SAME_FIELD(xpti_event, target_id, trace_event_data_t, target_id);
SAME_FIELD(xpti_event, payload, trace_event_data_t, reserved.payload);
SAME_FIELD(xpti_event, metadata, trace_event_data_t, reserved.metadata);
SAME_FIELD(xpti_event, user_data, trace_event_data_t, global_user_data);
SAME_FIELD(xpti_event, flags, trace_event_data_t, flags);

static_assert(sizeof(xpti_call) == sizeof(xpti::function_with_args_t));
SAME_FIELD(xpti_call, id, function_with_args_t, function_id);
SAME_FIELD(xpti_call, name, function_with_args_t, function_name);
SAME_FIELD(xpti_call, arguments, function_with_args_t, args_data);
SAME_FIELD(xpti_call, result, function_with_args_t, ret_data);
SAME_FIELD(xpti_call, user_data, function_with_args_t, user_data);

SAME_VALUE(XPTI_GRAPH_CREATE, trace_point_type_t::graph_create);
SAME_VALUE(XPTI_NODE_CREATE, trace_point_type_t::node_create);
SAME_VALUE(XPTI_EDGE_CREATE, trace_point_type_t::edge_create);
SAME_VALUE(XPTI_TASK_BEGIN, trace_point_type_t::task_begin);
SAME_VALUE(XPTI_TASK_END, trace_point_type_t::task_end);
SAME_VALUE(XPTI_SIGNAL, trace_point_type_t::signal);
SAME_VALUE(XPTI_WAIT_BEGIN, trace_point_type_t::wait_begin);
SAME_VALUE(XPTI_WAIT_END, trace_point_type_t::wait_end);
SAME_VALUE(XPTI_CALL_BEGIN, trace_point_type_t::function_with_args_begin);
SAME_VALUE(XPTI_CALL_END, trace_point_type_t::function_with_args_end);
SAME_VALUE(XPTI_QUEUE_CREATE, trace_point_type_t::queue_create);
SAME_VALUE(XPTI_QUEUE_DESTROY, trace_point_type_t::queue_destroy);
SAME_VALUE(XPTI_DIAGNOSTICS, trace_point_type_t::diagnostics);
SAME_VALUE(XPTI_BINARY, metadata_type_t::binary);
SAME_VALUE(XPTI_STRING, metadata_type_t::string);
SAME_VALUE(XPTI_SIGNED, metadata_type_t::signed_integer);
SAME_VALUE(XPTI_UNSIGNED, metadata_type_t::unsigned_integer);
SAME_VALUE(XPTI_FLOATING, metadata_type_t::floating);
SAME_VALUE(XPTI_BOOLEAN, metadata_type_t::boolean);
SAME_VALUE(XPTI_SUCCESS, result_t::XPTI_RESULT_SUCCESS);
SAME_VALUE(XPTI_NOT_FOUND, result_t::XPTI_RESULT_NOTFOUND);
SAME_VALUE(XPTI_NO_LINE, invalid_id<uint32_t>);

static void add(xpti::trace_event_data_t *event, const char *key, const void *value, size_t size,
                uint8_t type)
{
    xptiAddMetadata(event, key, xptiRegisterObject(static_cast<const char *>(value), size, type));
}

static void add_metadata(xpti::trace_event_data_t *event)
{
    int32_t negative = -7;
    double real = 0.5;
    xpti::offload_kernel_enqueue_data_t range{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, 10};
    xpti::offload_kernel_arg_data_t argument{2, reinterpret_cast<void *>(0x1230), 8, 3};
    add(event, "kernel_name", "unended", 2, XPTI_STRING);
    add(event, "negative", &negative, sizeof negative, XPTI_SIGNED);
    add(event, "real", &real, sizeof real, XPTI_FLOATING);
    add(event, "enqueue_kernel_data", &range, sizeof range, XPTI_BINARY);
    add(event, "arg0", &argument, sizeof argument, XPTI_BINARY);
}

int main()
{
    xptiInitialize("sycl.debug", 9, 0, "9.0");
    auto stream = xptiRegisterStream("sycl.debug");
    xpti_tracepoint_t *point = xptiCreateTracepoint("step", "solver.cpp", 48, 5);
    xpti::trace_event_data_t *event = point->event_ref();
    EXPECT(event->unique_id == point->uid64() && event->instance_id == point->instance());
    EXPECT(event->reserved.payload == point->payload_ref());
    EXPECT(std::strcmp(point->payload_ref()->source_file, "solver.cpp") == 0);
    EXPECT(point->payload_ref()->line_no == 48);
    EXPECT(xptiCreateTracepoint("step", "solver.cpp", 48, 5)->instance() != point->instance());
    add_metadata(event);
    xptiNotifySubscribers(stream, XPTI_NODE_CREATE, nullptr, event, point->instance(), "a node");
    xptiDeleteTracepoint(point);
}
