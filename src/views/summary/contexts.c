#include "views/summary/contexts.h"

#include "views/summary/parts.h"

struct context_row *context_table_row(struct context_table *table, const struct object *object)
{
    const struct object *context = object ? object->context : NULL;
    if (!object_is(context, ROLE_CONTEXT))
        return NULL;
    struct context_row **row = (struct context_row **)recent_slot(
        &table->recent, &table->rows, (uintptr_t)context->space->process->process,
        (uintptr_t)context->space->schema, context->number, 0);
    if (!*row) {
        struct text name = {0};
        text_numbered(&name, context);
        *row = NEW(struct context_row);
        (*row)->name = text_take(&name);
    }
    return *row;
}

static void count_made(struct context_table *table, const struct object *made)
{
    bool is_queue = object_is(made, ROLE_QUEUE);
    struct context_row *row =
        is_queue || object_is(made, ROLE_MEMORY) ? context_table_row(table, made) : NULL;
    if (row)
        ++*(is_queue ? &row->queues : made->memory.is_image ? &row->images : &row->buffers);
}

void context_table_add_action(struct context_table *table, const struct action *action)
{
    ARRAY_EACH(made, action->made)
        count_made(table, *made);
    struct context_row *row = action->work.count ? context_table_row(table, action->queue) : NULL;
    if (!row)
        return;
    ARRAY_EACH(work, action->work) {
        struct context_work *sum = work->kernel ? &row->kernels : &row->transfers;
        sum->count++;
        sum->bytes += work->bytes;
    }
}

void context_row_add_execution(struct context_row *row, const struct execution *execution)
{
    if (!row || execution->kind > EXECUTION_COPY)
        return;
    struct context_work *sum =
        execution->kind == EXECUTION_KERNEL ? &row->kernels : &row->transfers;
    sum->timed++;
    sum->device_time += execution->end - execution->begin;
}

static void row_free(void *row)
{
    free(((struct context_row *)row)->name);
    free(row);
}

void context_table_free(struct context_table *table)
{
    map_clear(&table->rows, row_free);
}
