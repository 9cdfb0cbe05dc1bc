#include "recorder/record.h"

#include "recorder/lockstep.h"
#include "recorder/python/stack.h"
#include "recorder/table.h"
#include "recorder/unwind/unwind.h"
#include "recorder/window.h"

THREAD_LOCAL unsigned record_nesting;
THREAD_LOCAL bool record_is_inside;

void record_commit_slowly(struct record record, uint32_t kind)
{
    struct recorded_thread *thread = this_thread;
    if (settings.lockstep && settings.lockstep->orders_output)
        lockstep_flush_output();
    uint64_t now = clock_ticks(settings.clock_source), elapsed = now - thread->base_ticks;
    if (elapsed >= RECORD_WIDE_TIME) {
        elapsed = RECORD_WIDE_TIME;
        memcpy(record.end, &now, sizeof now);
        record.end += sizeof now;
        thread_set_base(thread, now);
        window_check_duration();
    }
    *(uint32_t *)(record.start + RECORD_WORD) = elapsed;
    record_publish(thread, record, kind);
    if (settings.lockstep &&
        (settings.lockstep->orders_output || (kind % 2 == 0 && !record_nesting)))
        lockstep_wait();
}

static struct record begin_annotation(void)
{
    return window_admits() ? record_begin(2 * RECORD_WORD, 2 * RECORD_SLACK) : (struct record){0};
}

static void publish_annotation(struct record record, enum record_kind kind, uint32_t number)
{
    *(uint32_t *)(record.start + RECORD_WORD) = number;
    record_publish(this_thread, record, kind);
}

static uint32_t number_stack(void *context, size_t depth, bool complete)
{
    struct table_stack *stack = context;
    stack->complete = complete;
    return table_stack(stack, depth);
}

uint32_t record_stack_now(void)
{
    struct record record = begin_annotation();
    if (!record.start)
        return 0;
    struct table_stack stack;
    struct recorded_thread *thread = this_thread;
    uint32_t number = python_stack(unwind_number(&thread->pages, thread->trails, stack.addresses,
                                                 STACK_DEPTH_LIMIT, number_stack, &stack));
    publish_annotation(record, RECORD_STACK, number);
    return number;
}

void record_stack_again(uint32_t stack)
{
    struct record record = begin_annotation();
    if (record.start)
        publish_annotation(record, RECORD_STACK, stack);
}

void record_site(uint32_t site)
{
    struct record record = begin_annotation();
    if (record.start)
        publish_annotation(record, RECORD_SITE, site);
}

void record_gap(void)
{
    struct record record = record_begin(RECORD_TIMED_HEAD, RECORD_SLACK);
    if (record.start)
        record_commit(record, RECORD_WINDOW);
    else
        process_count_loss();
}
