/* What kind of thing a call does, for --class. It follows from the effects in its description. */
#ifndef VIEWS_FILTER_CLASSES_H
#define VIEWS_FILTER_CLASSES_H

#include "format/call.h"

/* A bit for each class. */
typedef unsigned class_set;

/* For the shells' completion. NULL past the last class. */
const char *class_name(size_t index);
/* 0, with an error that lists the classes, if none has this name. */
class_set class_named(const char *name, struct error *error);
/* Never empty. Without `call`, every effect that the function may have counts. */
class_set classes_of(const struct function *function, const struct call *call);

#endif
