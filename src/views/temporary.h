/* A file for what a view cannot keep in memory. */
#ifndef VIEWS_TEMPORARY_H
#define VIEWS_TEMPORARY_H

#include "base/error.h"

/* A descriptor, or -1. The caller unlinks the path, and frees it either way. */
int temporary_open(char **path, struct error *error);

#endif
