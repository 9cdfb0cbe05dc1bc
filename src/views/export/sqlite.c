/* The timeline as the tables of sqlite.sql. */
#include "base/embed.h"
#include "views/completeness.h"
#include "views/export/database.h"
#include "views/findings/findings.h"
#include "views/json_values.h"
#include "views/scalar.h"
#include "views/timeline/timeline.h"

EMBED_TEXT(sqlite_schema, "src/views/export/sqlite.sql");

struct tables {
    struct timeline_sink sink;
    struct database *database;
    struct map processes, allocations; /* their rows, by their addresses */
    struct map places, locations;      /* rows, by a place's address and by its frame */
    uintptr_t allocation_rows;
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

static uintptr_t row_of_process(struct tables *tables, const struct process *process)
{
    void **row = map_slot_number(&tables->processes, (uintptr_t)process);
    return (uintptr_t)(*row ? *row : (*row = (void *)map_count(&tables->processes)));
}

/* 0 if there is none. */
static uintptr_t row_of_place(struct tables *tables, const struct place *place)
{
    const struct frame *frame = place ? place->location : NULL;
    void **known = frame ? map_slot_number(&tables->places, (uintptr_t)place) : NULL;
    if (!known || *known)
        return known ? (uintptr_t)*known : 0;
    struct text key = {0};
    text_frame(&key, frame);
    void **row = map_slot(&tables->locations, key.data, key.size);
    text_free(&key);
    if (!*row) {
        *row = (void *)map_count(&tables->locations);
        DATABASE_RUN(tables->database, "locations", {0}, TEXT(frame->file),
                     NUMBER_IF(frame->line, frame->line), TEXT(frame->function),
                     TEXT(frame->module), TEXT(place->source));
    }
    return (uintptr_t)(*known = *row);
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
    DATABASE_RUN(tables->database, "calls", NUMBER(slice->call),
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
        DATABASE_RUN(tables->database, "executions", NUMBER(slice->call), NUMBER(process),
                     SAFE_TEXT(slice->track->name), SAFE_TEXT(slice->category),
                     SAFE_TEXT(slice->name),
                     NUMBER_IF(slice->execution->bytes, slice->execution->bytes),
                     NUMBER(slice->begin), NUMBER(slice->end));
    else
        DATABASE_RUN(tables->database, "ranges", NUMBER(process), NUMBER(slice->label->tid),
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
        DATABASE_RUN(
            tables->database, "submissions", NUMBER(call), SAFE_TEXT(queue),
            SAFE_TEXT(work->kernel ? "kernel" : "copy"),
            TEXT(work->kernel ? kernel_name(work->kernel) : direction_names[work->direction]),
            NUMBER_IF(!work->kernel, work->bytes));
}

static void add_allocation(struct tables *tables, struct object *object, uint64_t call)
{
    text_object(scratch(tables, 0), object);
    text_hex(scratch(tables, 1), object->handle);
    const char *name = string_of(&tables->texts[0]), *address = string_of(&tables->texts[1]);
    *map_slot_number(&tables->allocations, (uintptr_t)object) = (void *)++tables->allocation_rows;
    DATABASE_RUN(tables->database, "allocations", SAFE_TEXT(name),
                 SAFE_TEXT(memory_kind_names[object->memory.kind]), SAFE_TEXT(address),
                 NUMBER_IF(object->memory.size, object->memory.size), NUMBER(call), {0});
}

static void end_allocation(struct tables *tables, const struct object *object, uint64_t call)
{
    uint64_t key = (uintptr_t)object;
    void *row = map_get_number(&tables->allocations, key);
    map_remove(&tables->allocations, &key, sizeof key);
    if (row)
        DATABASE_RUN(tables->database, "UPDATE allocations SET freed_by = ? WHERE rowid = ?",
                     NUMBER(call), NUMBER((uintptr_t)row));
}

static void add_effects(struct timeline_sink *sink, const struct action *action, uint64_t call)
{
    struct tables *tables = (struct tables *)sink;
    if (action->call->is_beneath || action->call->failed)
        return;
    bool is_shown = !action->call->is_left_out;
    if (is_shown && action->work.count)
        add_submissions(tables, action, call);
    ARRAY_EACH(made, action->made)
        if (is_shown && object_is(*made, ROLE_MEMORY) && !(*made)->is_borrowed)
            add_allocation(tables, *made, call);
    /* Also by a call that was left out, or the allocation would look leaked. */
    ARRAY_EACH(drop, action->drops)
        if (object_is(drop->object, ROLE_MEMORY) && drop->object->is_released)
            end_allocation(tables, drop->object, call);
}

static void add_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                       uint64_t bytes)
{
    struct tables *tables = (struct tables *)sink;
    DATABASE_RUN(tables->database, "memory", NUMBER(row_of_process(tables, track->process)),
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
    DATABASE_RUN(tables->database, "processes", NUMBER(row), NUMBER(control->pid),
                 NUMBER(control->parent_pid), TEXT(launch->host),
                 NUMBER_IF(launch->rank >= 0, launch->rank), TEXT(control->command),
                 SAFE_TEXT(ending), NUMBER(control->lost_calls));
    ARRAY_EACH(folded, process->folded) {
        const struct function *function = folded->function;
        const char *result = status_of(scratch(tables, 0), function, folded->status);
        if (folded_is_shown(folded, process->model))
            DATABASE_RUN(tables->database, "folded_calls", NUMBER(row),
                         SAFE_TEXT(function->schema->api), TEXT(function->name), SAFE_TEXT(result),
                         NUMBER(folded->count));
    }
}

static void add_finding(struct timeline_sink *sink, const struct finding *finding)
{
    struct tables *tables = (struct tables *)sink;
    uintptr_t location = row_of_place(tables, finding->place);
    char *message = finding_message(finding);
    DATABASE_RUN(tables->database, "findings", SAFE_TEXT(finding->rule->id),
                 SAFE_TEXT(severity_names[finding->severity]), SAFE_TEXT(message),
                 NUMBER(finding->count), NUMBER(finding->first_time), TEXT(finding->function->name),
                 NUMBER_IF(location, location));
    free(message);
}

static void finish(struct timeline_sink *sink, const struct recording *recording,
                   struct error *failure)
{
    (void)recording;
    database_finish(((struct tables *)sink)->database, failure);
}

static void tables_free(struct timeline_sink *sink)
{
    struct tables *tables = (struct tables *)sink;
    database_free(tables->database);
    number_map_clear(&tables->keys, free);
    struct map *maps[] = {&tables->processes, &tables->allocations, &tables->places,
                          &tables->locations};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_clear(maps[i], NULL);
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
