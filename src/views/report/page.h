/* The files of page/ as one HTML file, with the data inside it. */
#ifndef VIEWS_REPORT_PAGE_H
#define VIEWS_REPORT_PAGE_H

#include "text/text.h"

void page_write(struct text *out, const struct text *json);

#endif
