/* The `[USM]` messages and the list of leaks. The model and the rules judge; this file words it. */
#include "rules/leaks.h"
#include "text/escape.h"
#include "views/sycl_trace/parts.h"

#define MARGIN "      | "

struct usm {
    struct view view;
    struct usm_options options;
    ARRAY(struct object *) leaks; /* of the process that is ending */
    bool saw_leaks;
    struct site_memory sites;
    struct origin entering;
};

/* What Intel's tools call a command, and one of its pointers. */
struct wording {
    const char *command, *pointer;
};

uint64_t usm_idle_rules(void)
{
    return ~rules_named("use-after-free,double-free,invalid-free");
}

static struct check check_of(struct usm *usm, struct process_model *process)
{
    return (struct check){.checker = usm->view.options.checker, .process = process, .state = usm};
}

static struct origin caller_of(const struct check *check)
{
    return ((const struct usm *)check->state)->entering;
}

/* The runtime's own location, as Intel's tools show it. Where that has no file, or has a kernel's
 * type in the function's place, the stack's. */
static void write_location(struct text *out, const struct check *check, struct origin origin)
{
    struct site site = site_find(&check->process->process->table, origin.site);
    bool is_whole = site.file && site.function && !strstr(site.function, "typeinfo name");
    const struct frame *frame = is_whole ? NULL : check_place(check, origin)->location;
    if (frame && (frame->line || !site.line))
        site =
            (struct site){frame->function, frame->file ? basename(frame->file) : NULL, frame->line};
    text_add(out, "function ");
    text_safe(out, site.function ? site.function : UNKNOWN_PLACE);
    text_add(out, " at ");
    text_site(out, site);
    text_char(out, '\n');
}

static void write_related(struct text *out, const struct check *check, const char *label,
                          struct origin origin)
{
    text_format(out, MARGIN "%s location:  ", label);
    write_location(out, check, origin);
}

static bool is_copy(const struct action *action)
{
    struct value source;
    ARRAY_EACH(effect, action->call->function->meaning->effects)
        if (effect->verb == VERB_READS ||
            (effect->verb == VERB_WRITES && effect->operands[KEY_FROM]) ||
            (effect->operands[KEY_FOR_READING] &&
             operand_value(action->call, effect->subject, &source)))
            return true;
    return false;
}

static bool is_advice(const struct function *function)
{
    const struct effect *touches = function_effect(function, VERB_TOUCHES);
    return touches && effect_says(touches, KEY_KIND, "advice");
}

static struct wording wording_of(const struct action *action, const struct access *access)
{
    const struct function *function = action->call->function;
    const struct effect *writes = function_effect(function, VERB_WRITES);
    bool is_box = writes && writes->operands[KEY_WIDTH], is_source = access->mode == ACCESS_READ;
    if (access_is_kernels(access))
        return (struct wording){"kernel", "kernel parameter with index = "};
    if (access->mode == ACCESS_TOUCH)
        return (struct wording){is_advice(function) ? "mem_advise" : "prefetch", "input parameter"};
    if (!is_copy(action))
        return (struct wording){is_box ? "ext_oneapi_fill2d" : "fill", "input parameter"};
    if (is_box)
        return (struct wording){"ext_oneapi_copy2d/ext_oneapi_memcpy2d",
                                is_source ? "source parameter" : "destination parameter"};
    return (struct wording){"memcpy",
                            is_source ? "source memory block" : "destination memory block"};
}

/* A copy may name the host's own memory, which may have taken over a freed address: the rules know.
 * Nothing is known of what a process had before a fork or a loss. */
static bool is_unknown(const struct check *check, const struct action *action,
                       const struct access *access)
{
    const struct process *process = check->process->process;
    if (access->object)
        return access->object->is_released && check_is_explained(check, action);
    return !is_copy(action) && access->route != BY_VALUE && !action->call->function->is_note &&
           process_is_whole(process) && !(process->control.flags & PROCESS_FORKED);
}

static bool write_access(struct text *out, const struct check *check, const struct action *action,
                         const struct access *access)
{
    if (!access->is_address || (!access_is_kernels(access) && !region_size(&access->region)))
        return false;
    struct wording wording = wording_of(action, access);
    bool overruns = access->passes_end && !access->object->is_released;
    if (access->is_null)
        text_add(out, "\n[USM] Function uses nullptr as ");
    else if (overruns)
        text_format(out, "\n[USM] Requested %s range exceeds allocated USM memory size for ",
                    wording.command);
    else if (is_unknown(check, action, access))
        text_add(out, "\n[USM] Function uses unknown USM pointer (could be already released or not "
                      "allocated as USM) as ");
    else
        return false;
    text_add(out, wording.pointer);
    if (access_is_kernels(access))
        text_unsigned(out, access->argument);
    text_add(out, ".\n");
    if (overruns)
        write_related(out, check, "Allocation", access->object->made);
    write_related(out, check, wording.command, caller_of(check));
    return true;
}

static bool write_buffer(struct text *out, const struct check *check, const struct access *access)
{
    const struct object *object = access->object;
    if (!access->is_address || !object || object->is_released)
        return false;
    bool is_wrong_kind = object->memory.kind == MEMORY_DEVICE;
    if (is_wrong_kind)
        text_add(out, "[USM] Attempt to construct a buffer with non-host pointer.\n");
    if (access->passes_end)
        text_add(out, "[USM] Buffer size exceeds allocated host memory size.\n");
    if (!is_wrong_kind && !access->passes_end)
        return false;
    write_related(out, check, "Allocation", object->made);
    write_related(out, check, "Buffer", caller_of(check));
    return true;
}

static bool write_free(struct text *out, const struct check *check, const struct action *action,
                       const struct drop *drop)
{
    if (drop->effect->verb != VERB_FREES || !check_is_explained(check, action))
        return false;
    const struct object *object = drop->object;
    text_format(out,
                "\n[USM] Attempt to free pointer %#lx that was not allocated with SYCL USM APIs.\n"
                "%sLocation: ",
                drop->address, MARGIN);
    write_location(out, check, caller_of(check));
    if (object && object->is_released && object->handle == drop->address)
        write_related(out, check, "First free", object->released);
    return true;
}

/* The model has no access for a kernel's pointer that leads to no allocation. One that is just past
 * the end of an allocation is legal. */
static bool write_foreign_arguments(struct text *out, const struct check *check,
                                    const struct action *action)
{
    bool has_one = false;
    for (size_t i = 0; action->kernel && i < action->kernel->kernel.arguments.count; i++) {
        const struct argument *argument = &action->kernel->kernel.arguments.items[i];
        bool is_pointer = argument->kind == ARGUMENT_POINTER && argument->addresses.count;
        uint64_t address = is_pointer ? argument->addresses.items[0] : 0;
        struct access access = {.route = BY_ARGUMENT, .argument = i, .is_address = true};
        if (address && !space_find_address(action->space, address) &&
            !space_find_address(action->space, address - 1))
            has_one |= write_access(out, check, action, &access);
    }
    return has_one;
}

static void before(struct observer *observer, const struct action *action)
{
    struct usm *usm = (struct usm *)observer;
    struct text *out = usm->view.options.out;
    struct check check = check_of(usm, action->space->process);
    bool has_error = false;
    usm->entering = origin_of(action->call);
    usm->entering.site = site_memory_see(&usm->sites, action->call);
    /* Level Zero and CUDA have memory of their own, but no USM. */
    if (action->call->function->schema->layer < 2)
        return;
    ARRAY_EACH(drop, action->drops)
        has_error |= write_free(out, &check, action, drop);
    ARRAY_EACH(access, action->accesses) {
        if (action_does(action, VERB_CREATES))
            has_error |= write_buffer(out, &check, access);
        else if (write_access(out, &check, action, access))
            has_error |= usm->options.is_strict || !access->is_null || !access_is_kernels(access);
    }
    has_error |= write_foreign_arguments(out, &check, action);
    if (has_error && usm->options.on_error) {
        text_flush(out);
        usm->options.on_error(usm->options.context, action->call->thread);
    }
}

static void keep_leak(struct check *check, struct object *object)
{
    struct usm *usm = check->state;
    if (object_is(object, ROLE_MEMORY) && object->memory.is_allocation)
        ARRAY_PUSH(usm->leaks, object);
}

static int compare_addresses(const void *first, const void *second)
{
    struct object *const *a = first, *const *b = second;
    return COMPARE((*a)->handle, (*b)->handle);
}

static void process_end(struct observer *observer, struct process_model *process)
{
    struct usm *usm = (struct usm *)observer;
    struct text *out = usm->view.options.out;
    struct check check = check_of(usm, process);
    if (!usm->options.reports_leaks || !process_is_whole(process->process) ||
        process_ending(process->process) > ENDING_CALLED_EXIT)
        return;
    leaks_each(&check, keep_leak);
    ARRAY_SORT(usm->leaks, compare_addresses);
    if (usm->leaks.count)
        text_format(out, "Found %zu leaked memory allocations\n", usm->leaks.count);
    ARRAY_EACH(leak, usm->leaks) {
        text_format(out, "Leaked pointer: %#lx\n  Location: ", (*leak)->handle);
        write_location(out, &check, (*leak)->made);
        usm->saw_leaks = true;
    }
    usm->leaks.count = 0;
}

static void usm_free(struct view *view)
{
    ARRAY_FREE(((struct usm *)view)->leaks);
    site_memory_free(&((struct usm *)view)->sites);
    free(view);
}

struct view *usm_view_new(const struct view_options *options, struct usm_options usm_options)
{
    struct usm *usm = NEW(struct usm);
    usm->view = (struct view){
        .observer = {.depth = MODEL_ORDER, .before = before, .process_end = process_end},
        .options = *options,
        .free = usm_free};
    usm->options = usm_options;
    return &usm->view;
}

bool usm_view_saw_leaks(const struct view *view)
{
    return ((const struct usm *)view)->saw_leaks;
}
