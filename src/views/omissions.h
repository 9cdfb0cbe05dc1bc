/* What the user chose to leave out of a view, for scripts. */
#ifndef VIEWS_OMISSIONS_H
#define VIEWS_OMISSIONS_H

#include "format/recording.h"
#include "text/text.h"

/* Members of a JSON object, each on a line and with a comma after it; none if nothing is left out.
 */
void json_write_omissions(struct text *out, const struct recording *recording);

#endif
