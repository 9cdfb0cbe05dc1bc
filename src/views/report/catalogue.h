/* What the page's data names by number: names, details, and places with the source round them.
 * Each is stored once. All zero is an empty one. page/data.js has the types. */
#ifndef VIEWS_REPORT_CATALOGUE_H
#define VIEWS_REPORT_CATALOGUE_H

#include "model/places/places.h"
#include "views/timeline/details.h"

/* Values of JSON, numbered from 1. */
struct numbered {
    struct map numbers;
    struct text json; /* each with a comma before it */
};

struct catalogue {
    struct map name_numbers;
    ARRAY(struct catalogued_name) names;
    struct numbered details, places;
    struct map known_places; /* their numbers, by address */
    struct map files;        /* the lines of each that places name */
    struct text key;
};

/* `kind` and `api` are the page's words, and all three are safe text. */
uint32_t catalogue_name(struct catalogue *catalogue, const char *name, const char *kind,
                        const char *api);
/* 0 if there are none, or if they are new and those so far take more bytes than `room`. */
uint32_t catalogue_details(struct catalogue *catalogue, const struct details *details, size_t room);
/* 0 for a place that is NULL, or has no location. */
uint32_t catalogue_place(struct catalogue *catalogue, const struct place *place);
/* Writes its members of an object, each with a comma before it, and frees it. */
void catalogue_finish(struct catalogue *catalogue, struct text *out);

#endif
