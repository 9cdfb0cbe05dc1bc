#include "model/order/recipe.h"

#include "model/space.h"

struct recipe *recipe_new(struct space *space)
{
    struct recipe *recipe = NEW(struct recipe);
    *recipe = (struct recipe){.holds = 1, .number = ++space->recipes};
    return recipe;
}

struct recipe *recipe_copy(struct space *space, const struct recipe *recipe)
{
    struct recipe *copy = recipe_new(space);
    copy->is_serial = recipe->is_serial;
    copy->is_stale = recipe->is_stale || recipe->number <= space->revised_recipes;
    ARRAY_EACH(step, recipe->steps) {
        (*step)->holds++;
        ARRAY_PUSH(copy->steps, *step);
    }
    return copy;
}

static void step_drop(struct stored_step *step)
{
    if (--step->holds)
        return;
    ARRAY_EACH(work, step->work)
        object_drop(work->kernel);
    ARRAY_EACH(event, step->awaited)
        object_drop(*event);
    object_drop(step->kernel);
    object_drop(step->recorded);
    object_drop(step->reset);
    ARRAY_FREE(step->work);
    ARRAY_FREE(step->accesses);
    ARRAY_FREE(step->after);
    ARRAY_FREE(step->awaited);
    free(step);
}

void recipe_drop(struct recipe *recipe)
{
    if (!recipe || --recipe->holds)
        return;
    ARRAY_EACH(step, recipe->steps)
        step_drop(*step);
    ARRAY_FREE(recipe->steps);
    command_drop(recipe->last_run);
    free(recipe);
}

void recipe_give(struct object *object, struct recipe *recipe)
{
    struct recipe *old = object->recipe;
    if (recipe)
        recipe->holds++;
    object->recipe = recipe;
    object->step = 0;
    recipe_drop(old);
}
