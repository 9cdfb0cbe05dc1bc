#include "symbols/die_name.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "symbols/function_name.h"

/* Damaged files can hold cycles of references. */
enum { MOST_REFERENCES = 16, MOST_SCOPES = 64 };

static const char *linkage_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
        dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute))
        return dwarf_formstring(&attribute);
    return NULL;
}

/* Only the declaration stands in the scope that the source gave it. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int i = 0; i < MOST_REFERENCES; i++) {
        Dwarf_Attribute attribute;
        Dwarf_Die target;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
             !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
            !dwarf_formref_die(&attribute, &target))
            break;
        die = target;
    }
    return die;
}

/* Entries have no link upwards, but they lie in order: the way down to one is always through the
 * last child that does not lie after it. dwarf_getscopes_die would search the whole unit. */
static bool find_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Off target = dwarf_dieoffset(die);
    Dwarf_Die child, next;
    if (!dwarf_diecu(die, parent, NULL, NULL))
        return false;
    while (dwarf_child(parent, &child) == 0) {
        while (dwarf_dieoffset(&child) < target && dwarf_siblingof(&child, &next) == 0 &&
               dwarf_dieoffset(&next) <= target)
            child = next;
        if (dwarf_dieoffset(&child) == target)
            return true;
        *parent = child;
    }
    return false;
}

static bool is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* What an entry adds to a qualified name; NULL for a block or a unit. */
static const char *own_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    int tag = dwarf_tag(die);
    if (is_class(die))
        return name && name[0] != '<' ? name : FUNCTION_NAME_LAMBDA;
    if (tag == DW_TAG_namespace)
        return name ? name : "(anonymous namespace)";
    return tag == DW_TAG_subprogram || tag == DW_TAG_module ? name : NULL;
}

/* A lambda is a class without a name, whose call operator adds nothing worth reading. */
static bool is_lambda_body(const char *name, Dwarf_Die *parent)
{
    return strncmp(name, "operator()", strlen("operator()")) == 0 && is_class(parent) &&
           strcmp(own_name(parent), FUNCTION_NAME_LAMBDA) == 0;
}

/* gcc gives no linkage name to what is local to a unit, such as a lambda. */
static char *name_from_scopes(Dwarf_Die *function)
{
    char *name = NULL;
    Dwarf_Die scope = *function;
    bool has_parent = dwarf_diename(function) != NULL;
    for (int i = 0; i < MOST_SCOPES && has_parent; i++) {
        Dwarf_Die declaration = declaration_of(scope);
        const char *part = own_name(&declaration);
        has_parent = find_parent(&declaration, &scope);
        if (!part || (has_parent && is_lambda_body(part, &scope)))
            continue;
        char *longer = name ? memory_format("%s::%s", part, name) : memory_string(part);
        free(name);
        name = longer;
    }
    return name;
}

char *die_name_of_function(Dwarf_Die *function, const char *symbol)
{
    const char *linkage = linkage_name(function);
    if (function_name_is_mangled(linkage))
        return function_name_from_symbol(linkage);
    /* A symbol that is mangled, or is the plain name as in C, saves the search for scopes. */
    const char *plain = dwarf_diename(function);
    if (symbol && (function_name_is_mangled(symbol) || !plain || strcmp(symbol, plain) == 0))
        return function_name_from_symbol(symbol);
    return name_from_scopes(function);
}
