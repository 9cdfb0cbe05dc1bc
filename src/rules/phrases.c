#include "rules/phrases.h"

#include "model/order/recipe.h"

void text_actor(struct text *text, const struct function *function, struct object *kernel)
{
    if (!kernel) {
        text_safe(text, function->is_note ? "a command" : function->name);
        return;
    }
    text_add(text, "kernel ");
    text_kernel(text, kernel);
}

/* `buffer#3`, `host memory at 0x…` */
static void text_target(struct text *text, const struct access *access)
{
    if (access->object)
        text_object_with_kind(text, access->object);
    else if (access->is_null)
        text_add(text, "NULL");
    else if (access->is_address)
        text_format(text, "host memory at %#lx", access->region.start);
    else
        text_add(text, "a memory object");
}

void text_access(struct text *text, const struct access *access)
{
    bool is_whole = access->route == BY_ALLOCATION || (access->route == BY_CALL && access->object &&
                                                       !object_is(access->object, ROLE_MEMORY));
    if (is_whole) {
        text_add(text, access->route == BY_ALLOCATION ? "allocates " : "uses ");
        text_target(text, access);
        return;
    }
    if (access_is_kernels(access) || access->route == BY_FREE) {
        text_add(text, access->route == BY_FREE ? "frees " : "is given ");
        text_target(text, access);
        /* Under a higher API the compiler has numbered what a lambda captures, not the user. */
        if (access->route != BY_FREE && !(access->object && space_is_driven(access->object->space)))
            text_format(text, " %s argument %u", access->route == BY_VALUE ? "inside" : "as",
                        access->argument);
        return;
    }
    bool is_plain = access->route == BY_CALL && access->mode != ACCESS_TOUCH;
    bool reads = access->mode == ACCESS_READ;
    text_add(text, is_plain                      ? (reads ? "reads " : "writes ")
                   : access->route == BY_MAPPING ? "maps "
                                                 : "uses ");
    text_size(text, region_size(&access->region));
    text_add(text, is_plain ? (reads ? " from " : " to ") : " of ");
    text_target(text, access);
    if (access->object && !access->object->memory.is_image &&
        access->region.start > access->object->memory.start)
        text_format(text, " at offset %lu", access->region.start - access->object->memory.start);
}

struct text text_deed(const struct action *action, const struct access *access)
{
    struct text text = {0};
    const struct stored_step *step = action->faulty_step;
    text_actor(&text, action->call->function, action->kernel);
    if (step) {
        text_add(&text, " runs ");
        text_actor(&text, step->origin.function, step->kernel);
        text_add(&text, ", which");
    }
    text_char(&text, ' ');
    text_access(&text, access);
    return text;
}

void finding_relate_birth(struct check *check, struct finding *finding, struct object *object)
{
    struct text detail = {0};
    bool is_memory = object_is(object, ROLE_MEMORY);
    text_object_with_kind(&detail, object);
    if (is_memory && object->memory.size) {
        text_add(&detail, ", ");
        text_size(&detail, object->memory.size);
    }
    finding_relate(check, finding, is_memory ? "allocated" : "created", object->made, &detail);
}

void finding_relate_life(struct check *check, struct finding *finding, struct object *object)
{
    struct text detail = {0};
    finding_relate_birth(check, finding, object);
    if (finding->first_time > object->released.time) {
        text_duration(&detail, finding->first_time - object->released.time, " ");
        text_add(&detail, " earlier");
    }
    finding_relate(check, finding, object_is(object, ROLE_MEMORY) ? "freed" : "released",
                   object->released, &detail);
}

void finding_relate_argument(struct check *check, struct finding *finding,
                             const struct action *action, const struct access *access)
{
    if (action->faulty_step)
        finding_relate(check, finding, "stored", action->faulty_step->origin, NULL);
    /* A higher API sets the arguments within the launch itself. */
    else if (access_is_kernels(access) && !space_is_driven(action->space) &&
             access->argument < action->kernel->kernel.arguments.count)
        finding_relate(check, finding, "set",
                       action->kernel->kernel.arguments.items[access->argument].origin, NULL);
}

void text_command_actor(const struct check *check, struct text *text, const struct command *command)
{
    struct origin origin = command->stored.function ? command->stored : command->origin;
    const char *written = place_written_call(check_place(check, origin), origin.function);
    if (written && !command->kernel)
        text_safe(text, written);
    else
        text_actor(text, origin.function, command->kernel);
}

static void text_command(const struct check *check, struct text *text,
                         const struct command *command, const struct access *access)
{
    text_command_actor(check, text, command);
    text_add(text, " on ");
    text_object(text, command->queue);
    text_char(text, ' ');
    text_access(text, access);
}

static bool are_of_one_run(const struct command *a, const struct command *b)
{
    return a->stored.function && b && b->stored.function && a->origin.time == b->origin.time;
}

/* Between two steps of one run the fault lies where they were stored, and else where it was run. */
static struct origin origin_beside(const struct command *command, const struct command *other)
{
    return are_of_one_run(command, other) ? command->stored : command->origin;
}

void finding_relate_earlier(struct check *check, struct finding *finding, const char *role,
                            const struct conflict *conflict)
{
    struct text detail = {0};
    text_command(check, &detail, conflict->earlier_command, &conflict->earlier);
    finding_relate(check, finding, role,
                   origin_beside(conflict->earlier_command, conflict->later_command), &detail);
    if (conflict->later.object)
        finding_relate_birth(check, finding, conflict->later.object);
}

/* Its name or its manual says that it blocks, which holds only for some kinds of memory. */
static bool seems_to_block(const struct command *command)
{
    const struct effect *enqueues = function_effect(command->origin.function, VERB_ENQUEUES);
    return enqueues && enqueues->operands[KEY_STAGED] && enqueues->operands[KEY_BLOCKING];
}

static char *explain_early_return(const struct check *check, const struct command *earlier,
                                  const struct command *later)
{
    struct text text = {0};
    text_command_actor(check, &text, earlier);
    text_add(&text, " may return before the device has the data, and ");
    text_object(&text, later->queue);
    text_add(&text, " does not follow ");
    text_object(&text, earlier->queue);
    text_add(&text, " by itself; first wait for the device, or give both commands to one queue");
    return text_take(&text);
}

static char *missing_dependency(const struct check *check, const struct command *earlier,
                                const struct command *later)
{
    if (are_of_one_run(earlier, later))
        return memory_string("make this step depend on the earlier one");
    if (earlier->queue != later->queue && seems_to_block(earlier))
        return explain_early_return(check, earlier, later);
    struct text text = {0};
    text_add(&text, earlier->has_event
                        ? "make this command depend on the earlier one's event"
                        : "take an event from the earlier command and make this one depend on it");
    text_add(&text, earlier->queue == later->queue ? ", or put a barrier between them: "
                                                   : ", or first wait for ");
    text_object(&text, earlier->queue);
    text_add(&text, earlier->queue == later->queue ? " is out of order" : "");
    return text_take(&text);
}

/* Whether nothing would clash but for a kernel that is taken to write. */
static bool rests_on_kernels(const struct conflict *conflict)
{
    const struct access *a = &conflict->earlier, *b = &conflict->later;
    return (a->mode == ACCESS_READ || access_is_kernels(a)) &&
           (b->mode == ACCESS_READ || access_is_kernels(b));
}

void report_conflict(struct check *check, const struct conflict *conflict)
{
    const struct command *earlier = conflict->earlier_command, *later = conflict->later_command;
    struct finding *finding =
        check_report(check, (struct report){.origin = origin_beside(later, earlier)});
    if (!finding)
        return;
    struct text message = {0};
    text_command(check, &message, later, &conflict->later);
    text_add(&message, conflict->may_be_ordered ? ", and nothing that can be seen orders it after "
                                                : ", and nothing orders it after ");
    if (earlier->kernel && earlier->kernel == later->kernel)
        text_add(&message, "its own earlier launch");
    else
        text_command_actor(check, &message, earlier);
    text_add(&message, " on ");
    text_object(&message, earlier->queue);
    finding_relate_earlier(check, finding, "earlier", conflict);
    char *remedy = missing_dependency(check, earlier, later);
    finding->help = memory_format(
        "%s%s", rests_on_kernels(conflict) ? "if a kernel writes to it, " : "", remedy);
    free(remedy);
    finding_say(finding, &message);
}
