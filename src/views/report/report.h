/* The HTML report. It reads a run twice: first for its findings, its figures and its size, and then
 * for as much of its timeline as a page can hold. */
#ifndef VIEWS_REPORT_REPORT_H
#define VIEWS_REPORT_REPORT_H

#include "views/view.h"

enum { REPORT_FIRST_OBSERVERS = 3 };

struct html_report;

/* The options must have a checker. */
struct html_report *html_report_new(const struct view_options *options);
/* REPORT_FIRST_OBSERVERS of them. */
struct observer *const *html_report_first_observers(struct html_report *report);
/* Ends the first reading, whose recording must stay open, and gives the second's observer. */
struct observer *html_report_second_observer(struct html_report *report,
                                             const struct recording *first);
/* Writes the page, and frees the report. */
void html_report_finish(struct html_report *report, const struct recording *second);

#endif
