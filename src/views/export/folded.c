/* Stacks for a flame graph: a line for each, with `;` between its frames, and then its nanoseconds.
 * A stack is the program, the user's functions, the line, the call, and what that call did. */
#include "format/recording.h"
#include "model/executions.h"
#include "model/names.h"
#include "text/escape.h"
#include "views/view.h"

enum { FRAME_LIMIT = 1000 };

struct stack {
    char *frames;
    int64_t time; /* without that of the stacks that go on from it */
};

struct flames {
    struct view view;
    struct places *places;
    struct executions executions;
    struct map stacks; /* by their frames */
    struct map known;  /* the same, by what they were made from */
};

static void add_frame(struct text *frames, const char *name)
{
    text_add(frames, frames->size ? ";" : "");
    size_t start = frames->size;
    text_safe_cut(frames, *name ? name : "(unnamed)", FRAME_LIMIT);
    for (size_t i = start; i < frames->size; i++)
        if (frames->data[i] == ';')
            frames->data[i] = ',';
}

static void add_place(struct text *frames, const struct place *place)
{
    const struct frame *location = place->location;
    for (size_t i = place->frames.count; location && i-- > 0;) {
        const struct frame *frame = &place->frames.items[i];
        const char *name = frame->function ? frame->function : frame->module;
        if (name && (frame == location || frame->owner == FRAME_USER))
            add_frame(frames, name);
    }
    if (location && location->file && location->line) {
        add_frame(frames, basename(location->file));
        text_format(frames, ":%u", location->line);
    }
}

/* Takes over the text. */
static struct stack *stack_named(struct flames *flames, struct text *frames)
{
    struct stack **stack = (struct stack **)map_slot(&flames->stacks, frames->data, frames->size);
    if (!*stack) {
        *stack = NEW(struct stack);
        (*stack)->frames = text_take(frames);
    }
    text_free(frames);
    return *stack;
}

static struct stack *stack_of_origin(struct flames *flames, struct process *process,
                                     struct origin origin)
{
    const uint64_t key[] = {(uintptr_t)process, (uintptr_t)origin.function,
                            (uint64_t)origin.stack << 32 | origin.site};
    struct stack **known = (struct stack **)map_slot(&flames->known, key, sizeof key);
    if (*known)
        return *known;
    struct text frames = {0};
    const char *command = process->control.command;
    char *program = memory_copy(command, strcspn(command, " "));
    add_frame(&frames, basename(program));
    free(program);
    add_place(&frames, places_find(flames->places, process, origin.stack, origin.site));
    add_frame(&frames, origin.function->name);
    return *known = stack_named(flames, &frames);
}

static struct stack *stack_beneath(struct flames *flames, const struct stack *outer,
                                   const char *name)
{
    struct text frames = {0};
    text_add(&frames, outer->frames);
    add_frame(&frames, name);
    return stack_named(flames, &frames);
}

static struct stack *stack_of_call(struct flames *flames, const struct call *call)
{
    if (!call->is_beneath)
        return stack_of_origin(flames, call->thread->process, origin_of(call));
    struct stack *outer = stack_of_call(flames, call->parent);
    const void *key[] = {outer, call->function};
    struct stack **known = (struct stack **)map_slot(&flames->known, key, sizeof key);
    return *known ? *known : (*known = stack_beneath(flames, outer, call->function->name));
}

static void weigh_call(struct observer *observer, const struct action *action)
{
    struct flames *flames = (struct flames *)observer;
    const struct call *call = action->call;
    if (call->function->is_note || !call->has_returned || call->is_left_out)
        return;
    stack_of_call(flames, call)->time += call->end - call->begin;
    const struct call *outer = call->parent;
    while (outer && outer->is_left_out)
        outer = outer->parent;
    if (outer && outer->has_returned)
        stack_of_call(flames, outer)->time -= call->end - call->begin;
}

static void weigh_execution(void *context, const struct execution *execution)
{
    struct stack *outer = stack_of_origin(context, execution->process, execution->submitter.origin);
    stack_beneath(context, outer, execution->name)->time += execution->end - execution->begin;
}

static void before(struct observer *observer, const struct action *action)
{
    executions_before(&((struct flames *)observer)->executions, action);
}

static void after(struct observer *observer, const struct action *action)
{
    executions_after(&((struct flames *)observer)->executions, action);
}

static void end_process(struct observer *observer, struct process_model *process)
{
    executions_process_end(&((struct flames *)observer)->executions, process);
}

static void finish(struct view *view, const struct recording *recording)
{
    struct flames *flames = (struct flames *)view;
    struct stack *stack;
    if (view->options.weighs_device && recording->launches.count &&
        recording->launches.items[0]->page.skips_device_times)
        error_set(&view->failure,
                  "--weight device needs device times, and this run was recorded without them");
    MAP_EACH(stack, &flames->stacks) {
        if (stack->time <= 0)
            continue;
        text_format(view->options.out, "%s %ld", stack->frames, stack->time);
        text_end_line(view->options.out);
    }
}

static void stack_free(void *stack)
{
    free(((struct stack *)stack)->frames);
    free(stack);
}

static void flames_free(struct view *view)
{
    struct flames *flames = (struct flames *)view;
    map_clear(&flames->stacks, stack_free);
    map_clear(&flames->known, NULL);
    places_free(flames->places);
    free(flames);
}

struct view *folded_view_new(const struct view_options *options)
{
    const struct observer of_host = {.depth = MODEL_CALLS, .after = weigh_call};
    const struct observer of_device = {
        .depth = MODEL_OBJECTS, .before = before, .after = after, .process_end = end_process};
    struct flames *flames = NEW(struct flames);
    *flames = (struct flames){.view = {.observer = options->weighs_device ? of_device : of_host,
                                       .options = *options,
                                       .finish = finish,
                                       .free = flames_free},
                              .places = places_new(options->frames),
                              .executions = {.context = flames, .executed = weigh_execution}};
    return &flames->view;
}
