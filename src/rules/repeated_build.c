#include "base/hash.h"
#include "rules/phrases.h"

static uint64_t hash_of_build(const struct action *action, const struct effect *builds,
                              const struct object *program)
{
    char *options = operand_string(action->call, builds->operands[KEY_OPTIONS]);
    uint64_t device = effect_number(action->call, builds, KEY_DEVICE);
    if (!device && program->context)
        device = program->context->device;
    uint64_t hash = hash_bytes(hash_mix(program->program.source_hash, device), options,
                               options ? strlen(options) : 0);
    free(options);
    return hash;
}

static void after(struct check *check, const struct action *action)
{
    const struct effect *builds = function_effect(action->call->function, VERB_BUILDS);
    struct object *program = action_object(action, builds->subject);
    if (!action->call->has_returned || !action_succeeds(action) ||
        !object_is(program, ROLE_PROGRAM) || !program->program.source_hash)
        return;
    struct origin **first =
        (struct origin **)map_slot_number(check->state, hash_of_build(action, builds, program));
    if (!*first) {
        *(*first = NEW(struct origin)) = origin_of(action->call);
        return;
    }
    struct finding *finding = check_report(
        check, (struct report){.origin = origin_of(action->call), .time = action_time(action)});
    if (!finding)
        return;
    struct text message = {0};
    text_object(&message, program);
    text_add(&message, " is built from the same source, with the same options, as an earlier one");
    finding_relate(check, finding, "built", **first, NULL);
    finding_say(finding, &message);
}

static void at_end(struct check *check)
{
    map_clear(check->state, free);
}

const struct rule rule_repeated_build = {
    .id = "repeated-build",
    .severity = SEVERITY_ADVICE,
    .summary = "the same program compiled more than once",
    .explanation = "The same source with the same options for the same device gives the same code."
                   " Keep the program, or its binary. In SYCL each new context builds its kernels "
                   "anew.",
    .wrong = "for (int step = 0; step < steps; step++) {\n"
             "    cl_program program = build(source);\n"
             "    advance(program);\n"
             "}\n",
    .right = "cl_program program = build(source);\n"
             "for (int step = 0; step < steps; step++)\n"
             "    advance(program);\n",
    .lack_of_imports = "an .atp file does not have the programs' source",
    .verbs = VERB_BIT(BUILDS),
    .state_size = sizeof(struct map),
    .after = after,
    .at_end = at_end,
};
