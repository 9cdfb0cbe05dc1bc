/* The rules file of RCP's analyzer, as a choice among our rules. docs/rcp.md has the table. */
#ifndef CLI_RCP_RULES_H
#define CLI_RCP_RULES_H

#include <stdint.h>

#include "base/error.h"

/* `disabled` has a bit for each rule. Those that the file does not speak of are left as they are.
 */
bool rcp_rules_load(const char *path, uint64_t *disabled, struct error *error);

#endif
