#include "schema/meaning.h"

#include <stdio.h>

#define WORD(name, word) word,
static const char *const verb_words[] = {VERBS(WORD)};
static const char *const key_words[] = {KEYS(WORD)};
static const char *const role_words[] = {
    [ROLE_OTHER] = "other",   [ROLE_CONTEXT] = "context", [ROLE_DEVICE] = "device",
    [ROLE_QUEUE] = "queue",   [ROLE_EVENT] = "event",     [ROLE_PROGRAM] = "program",
    [ROLE_KERNEL] = "kernel", [ROLE_MEMORY] = "memory",
};

const struct meaning meaning_none;

struct meanings {
    struct meaning *functions;
    size_t function_count;
    struct object_type *objects; /* one for each `object` line */
};

/* `count` if the word is not among them. */
static size_t find_word(const char *const *words, size_t count, const char *word, size_t length)
{
    size_t i = 0;
    while (i < count && (strncmp(words[i], word, length) != 0 || words[i][length]))
        i++;
    return i;
}

static bool takes_word(enum key key)
{
    return key == KEY_NOUN || key == KEY_KIND || key == KEY_PENDING || key == KEY_SUCCESSOR ||
           key == KEY_QUESTIONS;
}

static void add_operand(struct effect *effect, const struct function *function, struct word *word)
{
    size_t length = strcspn(word->text, "=");
    enum key key = find_word(key_words, KEY_COUNT, word->text, length);
    if (key == KEY_COUNT || effect->operands[key])
        return;
    /* A key alone is true. */
    const char *text = word->text[length] ? word->text + length + 1 : "1";
    effect->operands[key] = takes_word(key) ? operand_of_word(text) : operand_new(function, text);
    word->used |= effect->operands[key] != NULL;
}

static void effect_free(struct effect *effect)
{
    operand_free(effect->subject);
    for (size_t key = 0; key < KEY_COUNT; key++)
        operand_free(effect->operands[key]);
}

static void add_effect(struct schema *schema, struct meaning *meaning,
                       const struct function *function, struct statement *line)
{
    const char *verb = statement_word(line, 0);
    struct effect effect = {.verb = find_word(verb_words, VERB_COUNT, verb, strlen(verb))};
    size_t first_key = effect.verb == VERB_PROBES || effect.verb == VERB_DEPRECATED ? 1 : 2;
    if (effect.verb == VERB_COUNT ||
        (first_key == 2 && !(effect.subject = operand_new(function, statement_word(line, 1)))))
        return;
    for (size_t i = 0; i < line->words.count; i++) {
        if (i < first_key)
            line->words.items[i].used = true;
        else
            add_operand(&effect, function, &line->words.items[i]);
    }
    /* Without its condition the effect would hold always. */
    if (statement_option(line, "if") && !effect.operands[KEY_IF]) {
        effect_free(&effect);
        return;
    }
    ARRAY_PUSH(meaning->effects, effect);
    meaning->verbs |= UINT64_C(1) << effect.verb;
    schema->has_device_times |= effect.verb == VERB_TIMES;
    schema->waits_for_contexts |=
        effect.verb == VERB_WAITS && effect_says(&effect, KEY_KIND, "context");
}

static void add_effects(struct meanings *meanings, struct schema *schema, struct statement *block)
{
    for (size_t i = 0; i < meanings->function_count; i++) {
        const struct function *function = schema->functions.items[i];
        if (!statement_matches(block, function->name))
            continue;
        ARRAY_EACH(line, block->body)
            if (statement_in_version(line, schema->version))
                add_effect(schema, &meanings->functions[i], function, line);
    }
}

static bool add_object(struct object_type *object, struct schema *schema, struct statement *line,
                       struct error *error)
{
    const char *role = statement_option(line, "role");
    *object = (struct object_type){
        .noun = statement_word(line, 2),
        .role = role ? find_word(role_words, COUNT_OF(role_words), role, strlen(role)) : ROLE_OTHER,
        .uncounted = statement_has_word(line, "uncounted"),
        .scoped = statement_has_word(line, "scoped"),
        .fragile = statement_has_word(line, "fragile"),
        .dependent = statement_has_word(line, "dependent"),
        .unified = statement_has_word(line, "unified"),
    };
    if (statement_option(line, "default") && statement_option(line, "thread-default")) {
        schema_parse_number(statement_option(line, "default"), &object->shared_default);
        schema_parse_number(statement_option(line, "thread-default"), &object->thread_default);
        snprintf(object->shared_noun, sizeof object->shared_noun, "default-%s", object->noun);
        snprintf(object->thread_noun, sizeof object->thread_noun, "thread-%s", object->noun);
        schema->default_queue_type = object;
    }
    if (!*object->noun || object->role >= COUNT_OF(role_words))
        return statement_error(line, error, "a noun, and a role that is known, must come");
    struct type *type = map_get_string(&schema->types_by_name, statement_word(line, 1));
    if (type && type->kind == TYPE_HANDLE) {
        type->object = object;
        ARRAY_EACH(word, line->words)
            word->used = true;
    }
    return true;
}

static void add_excuses(const struct schema *schema, struct statement *line)
{
    static const char *const words[] = {[NO_EXCUSE] = "",
                                        [EXCUSE_RETRIED] = "retried",
                                        [EXCUSE_BROKEN] = "broken",
                                        [EXCUSE_SHUT_DOWN] = "shut-down"};
    const char *kind = statement_word(line, 1);
    size_t excuse = find_word(words, COUNT_OF(words), kind, strlen(kind));
    for (size_t i = 2; schema->status && excuse < COUNT_OF(words) && i < line->words.count; i++)
        ARRAY_EACH(status, schema->status->constants)
            if (strcmp(status->name, statement_word(line, i)) == 0) {
                status->excuse = excuse;
                line->words.items[1].used = line->words.items[i].used = true;
            }
}

static void find_handles(struct meaning *meaning, const struct function *function)
{
    ARRAY_EACH(param, function->params) {
        const struct type *target = param->type->target;
        bool points_to_handles = target && target->object && param->is_input != param->is_output;
        meaning->answers |= (uint64_t)(param->is_output && param->select && target) << param->index;
        if (param->type->object || (points_to_handles && param->is_input))
            meaning->handle_inputs |= UINT64_C(1) << param->index;
        else if (points_to_handles)
            meaning->handle_outputs |= UINT64_C(1) << param->index;
    }
}

struct meanings *meanings_load(struct schema *schema, struct script *script, struct error *error)
{
    struct meanings *meanings = NEW(struct meanings);
    meanings->function_count = schema->functions.count;
    meanings->functions = memory_zeroed(schema->functions.count, sizeof(struct meaning));
    meanings->objects = memory_zeroed(script->statements.count, sizeof(struct object_type));
    for (size_t i = 0; i < schema->functions.count; i++)
        schema->functions.items[i]->meaning = &meanings->functions[i];

    struct object_type *object = meanings->objects;
    ARRAY_EACH(statement, script->statements) {
        if (!statement_in_version(statement, schema->version))
            continue;
        if (statement_is(statement, "layer")) {
            schema->layer = strtoul(statement_word(statement, 1), NULL, 10);
            schema->is_fronted = statement_has_word(statement, "fronted");
            schema->is_driven = statement_has_word(statement, "driven");
            schema->driver_functions = statement_option(statement, "driver-functions");
            schema->driver_waits = statement_option(statement, "driver-waits");
        } else if (statement_is(statement, "excuse")) {
            add_excuses(schema, statement);
        } else if (statement_is(statement, "meaning")) {
            add_effects(meanings, schema, statement);
        } else if (statement_is(statement, "object") &&
                   !add_object(object++, schema, statement, error)) {
            meanings_free(meanings);
            return NULL;
        }
    }
    for (size_t i = 0; i < schema->functions.count; i++)
        find_handles(&meanings->functions[i], schema->functions.items[i]);
    return meanings;
}

void meanings_free(struct meanings *meanings)
{
    if (!meanings)
        return;
    for (size_t i = 0; i < meanings->function_count; i++) {
        ARRAY_EACH(effect, meanings->functions[i].effects)
            effect_free(effect);
        ARRAY_FREE(meanings->functions[i].effects);
    }
    free(meanings->functions);
    free(meanings->objects);
    free(meanings);
}

const char *effect_noun(const struct effect *effect)
{
    if (effect->operands[KEY_NOUN])
        return effect_word(effect, KEY_NOUN);
    const struct object_type *object = operand_object_type(effect->subject);
    return object ? object->noun : "object";
}
