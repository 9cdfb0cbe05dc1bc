/* The timeline as the tables of sqlite.sql. */
#include "base/embed.h"
#include "views/completeness.h"
#include "views/export/database.h"
#include "views/findings/findings.h"
#include "views/json_values.h"
#include "views/scalar.h"
#include "views/timeline/timeline.h"

EMBED_TEXT(sqlite_schema, "src/views/export/sqlite.sql");

/* Its row waits until it is freed, since to update one would cost more than to write it. */
struct allocation {
    uint64_t row, made_by, address, size;
    enum memory_kind kind;
    char name[];
};

struct tables {
    struct timeline_sink sink;
    struct database *database;
    struct number_map processes, places; /* their rows, by their addresses */
    struct map locations;                /* rows, by a frame */
    struct map allocations;              /* by their objects' addresses */
    uint64_t allocation_rows;
    struct number_map keys;
    struct text texts[3];
};

/* An emptied text, of those that one row needs at once. */
static struct text *scratch(struct tables *tables, int which)
{
    tables->texts[which].size = 0;
    return &tables->texts[which];
}

/* NULL if nothing was written. */
static char *string_of(struct text *text)
{
    if (!text->size)
        return NULL;
    text_char(text, '\0');
    return text->data;
}

static void *next_process_row(void *tables, const void *process)
{
    (void)process;
    return (void *)(((struct tables *)tables)->processes.count + 1);
}

static uintptr_t row_of_process(struct tables *tables, const struct process *process)
{
    return (uintptr_t)memo_get(&tables->processes, process, next_process_row, tables);
}

static void *find_location_row(void *context, const void *key)
{
    struct tables *tables = context;
    const struct place *place = key;
    const struct frame *frame = place->location;
    struct text name = {0};
    text_frame(&name, frame);
    void **row = map_slot(&tables->locations, name.data, name.size);
    text_free(&name);
    if (!*row) {
        *row = (void *)map_count(&tables->locations);
        DATABASE_ADD(tables->database, "locations", {0}, TEXT(frame->file),
                     NUMBER_IF(frame->line, frame->line), TEXT(frame->function),
                     TEXT(frame->module), TEXT(place->source));
    }
    return *row;
}

/* 0 if there is none. */
static uintptr_t row_of_place(struct tables *tables, const struct place *place)
{
    return place && place->location
               ? (uintptr_t)memo_get(&tables->places, place, find_location_row, tables)
               : 0;
}

/* As the log has it, since JSON's quotes would only be in the way. */
static char *result_of(struct text *text, const struct call *call)
{
    const struct member *member = &call->function->result;
    if (!call->has_returned || !member->type->size)
        return NULL;
    struct value result = call_value(call, member);
    json_scalar(text, &result);
    if (*text->data != '"')
        return *text->data == 'n' ? NULL : string_of(text);
    text->size--;
    return string_of(text) + 1;
}

static char *status_of(struct text *text, const struct function *function, uint32_t status)
{
    const struct type *type = function->schema->status;
    if (type)
        text_constant(text, type, value_load(type, (const uint8_t *)&status, sizeof status));
    return string_of(text);
}

static void add_call(struct tables *tables, const struct slice *slice)
{
    const struct call *call = slice->action->call;
    uintptr_t location = row_of_place(tables, timeline_place(tables->sink.timeline, slice));
    const char *status =
        call->status ? status_of(scratch(tables, 0), call->function, call->status) : NULL;
    const char *result = result_of(scratch(tables, 1), call);
    json_arguments(scratch(tables, 2), &tables->keys, call);
    const char *arguments = string_of(&tables->texts[2]);
    DATABASE_ADD(tables->database, "calls", NUMBER(slice->call),
                 NUMBER(row_of_process(tables, call->thread->process)), NUMBER(call->thread->tid),
                 NUMBER_IF(slice->parent_call, slice->parent_call), NUMBER(slice->depth),
                 SAFE_TEXT(slice->category), SAFE_TEXT(slice->name), NUMBER(call->begin),
                 NUMBER_IF(call->has_returned, call->end), SAFE_TEXT(status), SAFE_TEXT(result),
                 NUMBER_IF(location, location), SAFE_TEXT(arguments));
}

static void add_slice(struct timeline_sink *sink, const struct slice *slice)
{
    struct tables *tables = (struct tables *)sink;
    uintptr_t process = row_of_process(tables, slice->track->process);
    if (slice->action)
        add_call(tables, slice);
    else if (slice->execution)
        DATABASE_ADD(tables->database, "executions", NUMBER(slice->call), NUMBER(process),
                     SAFE_TEXT(slice->track->name), SAFE_TEXT(slice->category),
                     SAFE_TEXT(slice->name),
                     NUMBER_IF(slice->execution->bytes, slice->execution->bytes),
                     NUMBER(slice->begin), NUMBER(slice->end));
    else
        DATABASE_ADD(tables->database, "ranges", NUMBER(process), NUMBER(slice->label->tid),
                     SAFE_TEXT(slice->category), TEXT(slice->label->domain), SAFE_TEXT(slice->name),
                     NUMBER(slice->depth), NUMBER(slice->begin),
                     NUMBER_IF(!slice->is_unfinished, slice->end));
}

static void add_submissions(struct tables *tables, const struct action *action, uint64_t call)
{
    if (action->queue)
        text_queue(scratch(tables, 0), action->queue);
    const char *queue = action->queue ? string_of(&tables->texts[0]) : NULL;
    ARRAY_EACH(work, action->work)
        DATABASE_ADD(
            tables->database, "submissions", NUMBER(call), SAFE_TEXT(queue),
            SAFE_TEXT(work->kernel ? "kernel" : "copy"),
            TEXT(work->kernel ? kernel_name(work->kernel) : direction_names[work->direction]),
            NUMBER_IF(!work->kernel, work->bytes));
}

/* `freed_by` is 0 if no call did. */
static void write_allocation(struct tables *tables, const struct allocation *allocation,
                             uint64_t freed_by)
{
    text_hex(scratch(tables, 0), allocation->address);
    const char *address = string_of(&tables->texts[0]);
    DATABASE_ADD(tables->database,
                 "allocations (rowid, name, kind, address, bytes, made_by, freed_by)",
                 NUMBER(allocation->row), SAFE_TEXT(allocation->name),
                 SAFE_TEXT(memory_kind_names[allocation->kind]), SAFE_TEXT(address),
                 NUMBER_IF(allocation->size, allocation->size), NUMBER(allocation->made_by),
                 NUMBER_IF(freed_by, freed_by));
}

static void end_allocation(struct tables *tables, const struct object *object, uint64_t call)
{
    uint64_t key = (uintptr_t)object;
    struct allocation *allocation = map_get_number(&tables->allocations, key);
    if (!allocation)
        return;
    write_allocation(tables, allocation, call);
    map_remove(&tables->allocations, &key, sizeof key);
    free(allocation);
}

static void begin_allocation(struct tables *tables, struct object *object, uint64_t call)
{
    struct text *name = scratch(tables, 0);
    text_object(name, object);
    struct allocation *allocation = memory_zeroed(1, sizeof *allocation + name->size + 1);
    *allocation = (struct allocation){++tables->allocation_rows, call, object->handle,
                                      object->memory.size, object->memory.kind};
    memcpy(allocation->name, name->data, name->size);
    *map_slot_number(&tables->allocations, (uintptr_t)object) = allocation;
}

static void add_effects(struct timeline_sink *sink, const struct action *action, uint64_t call)
{
    struct tables *tables = (struct tables *)sink;
    if (action->call->is_beneath || action->call->failed)
        return;
    bool is_shown = !action->call->is_left_out;
    if (is_shown && action->work.count)
        add_submissions(tables, action, call);
    ARRAY_EACH(made, action->made) {
        if (!object_is(*made, ROLE_MEMORY))
            continue;
        /* It may lie where an object was that the model forgot, and no call freed. */
        end_allocation(tables, *made, 0);
        if (is_shown && !(*made)->is_borrowed)
            begin_allocation(tables, *made, call);
    }
    /* Also by a call that was left out, or the allocation would look leaked. */
    ARRAY_EACH(drop, action->drops)
        if (object_is(drop->object, ROLE_MEMORY) && drop->object->is_released)
            end_allocation(tables, drop->object, call);
}

static void add_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                       uint64_t bytes)
{
    struct tables *tables = (struct tables *)sink;
    DATABASE_ADD(tables->database, "memory", NUMBER(row_of_process(tables, track->process)),
                 SAFE_TEXT(memory_kind_names[track->memory]), NUMBER(time), NUMBER(bytes));
}

static void add_process(struct timeline_sink *sink, const struct track *track)
{
    struct tables *tables = (struct tables *)sink;
    const struct process *process = track->process;
    const struct control_page *control = &process->control;
    const struct launch_page *launch = &process->launch->page;
    uintptr_t row = row_of_process(tables, process);
    text_ending(scratch(tables, 0), process);
    const char *ending = string_of(&tables->texts[0]);
    DATABASE_ADD(tables->database, "processes", NUMBER(row), NUMBER(control->pid),
                 NUMBER(control->parent_pid), TEXT(launch->host),
                 NUMBER_IF(launch->rank >= 0, launch->rank), TEXT(control->command),
                 SAFE_TEXT(ending), NUMBER(control->lost_calls));
    ARRAY_EACH(folded, process->folded) {
        const struct function *function = folded->function;
        const char *result = status_of(scratch(tables, 0), function, folded->status);
        if (folded_is_shown(folded, process->model))
            DATABASE_ADD(tables->database, "folded_calls", NUMBER(row),
                         SAFE_TEXT(function->schema->api), TEXT(function->name), SAFE_TEXT(result),
                         NUMBER(folded->count));
    }
}

static void add_finding(struct timeline_sink *sink, const struct finding *finding)
{
    struct tables *tables = (struct tables *)sink;
    uintptr_t location = row_of_place(tables, finding->place);
    char *message = finding_message(finding);
    DATABASE_ADD(tables->database, "findings", SAFE_TEXT(finding->rule->id),
                 SAFE_TEXT(severity_names[finding->severity]), SAFE_TEXT(message),
                 NUMBER(finding->count), NUMBER(finding->first_time), TEXT(finding->function->name),
                 NUMBER_IF(location, location));
    free(message);
}

static void finish(struct timeline_sink *sink, const struct recording *recording,
                   struct error *failure)
{
    (void)recording;
    struct tables *tables = (struct tables *)sink;
    const struct allocation *allocation;
    MAP_EACH(allocation, &tables->allocations)
        write_allocation(tables, allocation, 0);
    database_finish(tables->database, failure);
}

static void tables_free(struct timeline_sink *sink)
{
    struct tables *tables = (struct tables *)sink;
    database_free(tables->database);
    number_map_clear(&tables->keys, free);
    number_map_clear(&tables->processes, NULL);
    number_map_clear(&tables->places, NULL);
    map_clear(&tables->locations, NULL);
    map_clear(&tables->allocations, free);
    for (size_t i = 0; i < COUNT_OF(tables->texts); i++)
        text_free(&tables->texts[i]);
    free(tables);
}

struct view *sqlite_view_new(const struct view_options *options)
{
    struct tables *tables = NEW(struct tables);
    tables->sink = (struct timeline_sink){.slice = add_slice,
                                          .returned = add_effects,
                                          .memory = add_memory,
                                          .process_end = add_process,
                                          .finding = add_finding,
                                          .finish = finish,
                                          .free = tables_free};
    struct view *view = timeline_view_new(options, &tables->sink);
    tables->database = database_new(options->out, options->path, sqlite_schema, &view->failure);
    return view;
}
