/* Tells which calls belong to the lives of some objects, for --object. It needs MODEL_ORDER. */
#ifndef VIEWS_FILTER_LIVES_H
#define VIEWS_FILTER_LIVES_H

#include "model/action.h"
#include "model/selection.h"
#include "text/text.h"

struct life {
    char *api; /* NULL for the one that the program itself calls */
    char *noun;
    uint64_t number;
    bool was_met;
    /* For one that was not: */
    uint64_t highest;
    const char *api_beneath;
};

typedef ARRAY(struct life) life_list;

/* Of lists such as "buffer#3,opencl:event#1". Free the lives either way. */
bool lives_parse(life_list *lives, const option_lists *lists, struct error *error);
void lives_free(life_list *lives);
bool lives_include(life_list *lives, const struct action *action);
void lives_process_end(life_list *lives, const struct process_model *process);
/* Why no call was in it. */
void text_unmet_life(struct text *text, const struct life *life);

#endif
