#include "views/filter/lives.h"

#include <ctype.h>

#include "model/order/recipe.h"
#include "text/escape.h"
#include "views/filter/terms.h"
#include "views/log_values.h"
#include "views/scalar.h"

/* Findings put a kind before the name, as in "device memory#3". */
static bool add_life(life_list *lives, const struct filter_term *term, struct error *error)
{
    const char *word = term->word, *colon = strchr(word, ':'), *sign = strrchr(word, '#');
    const char *noun = colon ? colon + 1 : word, *space = strrchr(noun, ' ');
    noun = space ? space + 1 : noun;
    char *end = NULL;
    uint64_t number = sign && isdigit((unsigned char)sign[1]) ? strtoull(sign + 1, &end, 10) : 0;
    if (!number || *end || sign <= noun || colon == word || term->is_negated)
        return error_set(error, "'%s%.100s' is no object's name, such as buffer#3 or ur:queue#1",
                         term->is_negated ? "!" : "", word);
    ARRAY_PUSH(*lives, (struct life){.api = colon ? memory_copy(word, colon - word) : NULL,
                                     .noun = memory_copy(noun, sign - noun),
                                     .number = number});
    return true;
}

bool lives_parse(life_list *lives, const option_lists *lists, struct error *error)
{
    filter_terms terms = {0};
    bool is_read = filter_terms_parse(&terms, lists, error);
    ARRAY_EACH(term, terms)
        is_read = is_read && add_life(lives, term, error);
    filter_terms_free(&terms);
    return is_read;
}

void lives_free(life_list *lives)
{
    ARRAY_EACH(life, *lives) {
        free(life->api);
        free(life->noun);
    }
    ARRAY_FREE(*lives);
}

static bool is_below_shown_api(const struct space *space)
{
    ARRAY_EACH(other, space->process->spaces)
        if ((*other)->schema->layer > space->schema->layer && !(*other)->is_hidden)
            return true;
    return false;
}

/* Each API numbers its own objects, so one name may fit several. */
static bool is_named(struct life *life, const struct object *object)
{
    const char *api = object->space->schema->api;
    if (object->number != life->number || strcmp(object->noun, life->noun) != 0)
        return false;
    if (life->api)
        return strcmp(life->api, api) == 0;
    if (!object->is_beneath || !is_below_shown_api(object->space))
        return true;
    life->api_beneath = api;
    return false;
}

/* `object` may be NULL. The bytes of a sub-buffer are its buffer's too. */
static bool is_among(life_list *lives, const struct object *object)
{
    if (!object)
        return false;
    bool is_found = object_is(object, ROLE_MEMORY) && object_is(object->parent, ROLE_MEMORY) &&
                    is_among(lives, object->parent);
    ARRAY_EACH(life, *lives)
        if (is_named(life, object))
            is_found = life->was_met = true;
    return is_found;
}

static bool value_names(life_list *lives, struct value_printer *printer, const struct value *value)
{
    bool is_found = is_among(lives, log_object_of(printer, value));
    struct value item;
    if (value->kind >= VALUE_LIST)
        for (size_t at = 0; ++printer->items < ITEM_LIMIT && value_next(value, &at, NULL, &item);)
            is_found |= value_names(lives, printer, &item);
    return is_found;
}

static bool call_names(life_list *lives, const struct action *action)
{
    static const struct view_options options;
    struct value_printer printer = {&options, action, 0};
    const struct call *call = action->call;
    struct value value;
    bool is_found = false;
    ARRAY_EACH(param, call->function->params) {
        call_load(call, param, &value);
        is_found |= value_names(lives, &printer, &value);
    }
    if (!call->has_returned || !call->function->result.type->size)
        return is_found;
    call_load(call, &call->function->result, &value);
    value.at_exit = true;
    return value_names(lives, &printer, &value) || is_found;
}

static bool recipe_touches(life_list *lives, struct space *space, const struct recipe *recipe)
{
    if (recipe && !recipe->is_stale)
        ARRAY_EACH(step, recipe->steps)
            ARRAY_EACH(access, (*step)->accesses)
                if (is_among(lives, space_find_address(space, access->region.start)))
                    return true;
    return false;
}

bool lives_include(life_list *lives, const struct action *action)
{
    bool is_found = call_names(lives, action);
    is_found |= is_among(lives, action->queue);
    ARRAY_EACH(made, action->made)
        is_found |= is_among(lives, *made);
    ARRAY_EACH(drop, action->drops)
        is_found |= is_among(lives, drop->object);
    ARRAY_EACH(access, action->accesses)
        is_found |= is_among(lives, access->object);
    ARRAY_EACH(work, action->work)
        is_found |= is_among(lives, work->kernel);
    if (action_does(action, VERB_RUNS))
        ARRAY_EACH(use, action->uses)
            is_found |= recipe_touches(lives, action->space, use->object->recipe);
    return is_found;
}

void lives_process_end(life_list *lives, const struct process_model *process)
{
    ARRAY_EACH(life, *lives)
        ARRAY_EACH(space, process->spaces)
            ARRAY_EACH(noun, (*space)->nouns)
                if (!(*space)->is_hidden && strcmp(noun->noun, life->noun) == 0 &&
                    (!life->api || strcmp(life->api, (*space)->schema->api) == 0) &&
                    noun->count > life->highest)
                    life->highest = noun->count;
}

static void text_name(struct text *text, const char *api, const char *noun, uint64_t number)
{
    text_safe(text, api ? api : "");
    text_add(text, api ? ":" : "");
    text_safe(text, noun);
    text_format(text, "#%lu", number);
}

void text_unmet_life(struct text *text, const struct life *life)
{
    text_add(text, "--object: the program has no ");
    text_name(text, life->api, life->noun, life->number);
    if (life->api_beneath) {
        text_add(text, "; the one that a runtime made beneath is ");
        text_name(text, life->api_beneath, life->noun, life->number);
    } else if (life->highest) {
        text_add(text, "; the last is ");
        text_name(text, life->api, life->noun, life->highest);
    } else {
        text_add(text, ", and nothing else of that kind; `xputrace log` shows the names");
    }
}
