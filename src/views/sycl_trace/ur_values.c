/* Arguments as Unified Runtime's own printer writes them: each pointer, then what it leads to. */
#include "base/list.h"
#include "text/numbers.h"
#include "views/scalar.h"
#include "views/sycl_trace/parts.h"

/* Arrays that ur_api.h does not mark as such, so that the printer shows their first element. */
#define UNMARKED_ARRAYS                                                                            \
    "pGlobalWorkOffset pGlobalWorkSize pLocalWorkSize pSuggestedLocalWorkSize pSyncPointWaitList " \
    "pBinaries pProperties"

struct printer {
    struct text *out;
    size_t items;
};

static void write_value(struct printer *printer, const struct value *value);

static void write_address(struct text *out, uint64_t address)
{
    if (address)
        text_hex(out, address);
    else
        text_add(out, "nullptr");
}

static void write_flags(struct text *out, const struct type *type, uint64_t number)
{
    const char *separator = "";
    ARRAY_EACH(flag, type->constants) {
        if (flag->number && (number & flag->number) == flag->number) {
            text_format(out, "%s%s", separator, flag->name);
            number ^= flag->number;
            separator = " | ";
        }
    }
    if (number) {
        text_format(out, "%sunknown bit flags ", separator);
        for (uint32_t bit = UINT32_C(1) << 31; bit; bit >>= 1)
            text_char(out, number & bit ? '1' : '0');
    } else if (!*separator) {
        text_char(out, '0');
    }
}

static void write_scalar(struct text *out, const struct value *value)
{
    const struct type *type = value->type;
    const struct constant *constant = type_constant(type, value->number);
    if (type->kind == TYPE_FLAGS)
        write_flags(out, type, value->number);
    else if (type->kind == TYPE_ENUM)
        text_add(out, constant ? constant->name : "unknown enumerator");
    else if (type->kind == TYPE_FLOAT)
        text_format(out, "%g", value_real(value));
    else if (type->kind == TYPE_HANDLE || type->kind == TYPE_POINTER)
        write_address(out, value->number);
    else
        text_integer(out, type, value->number);
}

static void write_target(struct printer *printer, uint64_t address, const struct value *target)
{
    text_hex(printer->out, address);
    text_add(printer->out, " (");
    write_value(printer, target);
    text_char(printer->out, ')');
}

static void write_list(struct printer *printer, const struct value *list)
{
    struct value item;
    text_char(printer->out, '{');
    for (size_t at = 0, next = 0;
         printer->items++ < ITEM_LIMIT && value_next(list, &next, NULL, &item); at = next) {
        text_add(printer->out, at ? ", " : "");
        if (list->type->kind == TYPE_POINTER)
            write_address(printer->out,
                          value_load(list->type, list->bytes.data + at, list->type->size));
        else
            write_value(printer, &item);
    }
    text_char(printer->out, '}');
}

static void write_bytes(struct text *out, struct span bytes)
{
    text_char(out, '{');
    for (size_t i = 0; i < bytes.size; i++)
        text_format(out, "%s%u", i ? ", " : "", bytes.data[i]);
    text_char(out, '}');
}

static void write_truth(struct text *out, const struct value *value)
{
    text_add(out, value->number ? "true" : "false");
}

/* What a query answers. An array of it has no address. */
static void write_answer(struct printer *printer, const struct member *member, uint64_t address,
                         const struct value *answer)
{
    if (answer->kind == VALUE_LIST || answer->kind == VALUE_BYTES) {
        write_value(printer, answer);
    } else if (answer->type == member->type) {
        text_hex(printer->out, address);
    } else if (answer->type->kind == TYPE_BOOL) {
        text_format(printer->out, "%#lx (", address);
        write_truth(printer->out, answer);
        text_char(printer->out, ')');
    } else {
        write_target(printer, address, answer);
    }
}

static void write_pointer(struct printer *printer, const struct member *member,
                          struct span siblings, const struct value *target)
{
    uint64_t address = sibling_number(member, siblings);
    bool is_read = target->kind != VALUE_SCALAR || target->type != member->type;
    bool is_array = member->count && member->type->target->size &&
                    member->type->target->kind != TYPE_CHAR &&
                    !list_contains(UNMARKED_ARRAYS, ' ', member->name);
    struct value first;
    if (address && member->select) {
        write_answer(printer, member, address, target);
    } else if (address && is_array && (is_read || !sibling_number(member->count, siblings))) {
        text_format(printer->out, "%#lx ", address);
        write_list(printer, target);
    } else if (is_read && strcmp(member->spelling, "ur_native_handle_t*") == 0) {
        text_format(printer->out, "%#lx (%lu)", address, target->number);
    } else if (target->kind == VALUE_LIST && value_next(target, &(size_t){0}, NULL, &first)) {
        write_target(printer, address, &first);
    } else if (is_read && target->kind != VALUE_LIST && target->kind != VALUE_BYTES &&
               (member->type->target->size || member->chain)) {
        write_target(printer, address, target);
    } else {
        write_address(printer->out, address);
    }
}

static void write_member(struct printer *printer, const struct member *member, struct span siblings,
                         const struct value *value);

static void write_union(struct printer *printer, const struct member *member, struct span siblings,
                        const struct value *value)
{
    const struct member *valid = NULL;
    ARRAY_EACH(field, member->type->fields)
        if (field->when && member->select &&
            field->when->number == sibling_number(member->select, siblings))
            valid = field;
    text_format(printer->out, "(union %s){%s", member->type->name, valid ? "" : "<unknown>");
    if (valid)
        write_member(printer, valid,
                     (struct span){siblings.data + member->offset, member->type->size}, value);
    text_char(printer->out, '}');
}

static void write_member(struct printer *printer, const struct member *member, struct span siblings,
                         const struct value *value)
{
    text_format(printer->out, ".%s = ", member->name);
    if (member->type->kind == TYPE_POINTER)
        write_pointer(printer, member, siblings, value);
    else if (member->type->kind == TYPE_UNION)
        write_union(printer, member, siblings, value);
    else if (strcmp(member->spelling, "ur_native_handle_t") == 0)
        write_address(printer->out, value->number);
    else if (strcmp(member->spelling, "ur_bool_t") == 0)
        write_truth(printer->out, value);
    else
        write_value(printer, value);
}

static void write_struct(struct printer *printer, const struct value *whole)
{
    struct value item;
    text_format(printer->out, "(struct %s){", whole->type->name);
    for (size_t next = 0; printer->items++ < ITEM_LIMIT && value_next(whole, &next, NULL, &item);) {
        text_add(printer->out, next > 1 ? ", " : "");
        write_member(printer, &whole->type->fields.items[next - 1], whole->bytes, &item);
    }
    text_char(printer->out, '}');
}

static void write_value(struct printer *printer, const struct value *value)
{
    if (value->kind == VALUE_SCALAR)
        write_scalar(printer->out, value);
    else if (value->kind == VALUE_STRING)
        text_safe_lines(printer->out, value->bytes);
    else if (value->kind == VALUE_BYTES)
        write_bytes(printer->out, value->bytes);
    else if (value->kind == VALUE_STRUCT)
        write_struct(printer, value);
    else
        write_list(printer, value);
}

/* The reader goes through both pointers of a `char**` at once. Taken as a `void**`, it gives the
 * inner one. */
static void write_string_output(struct printer *printer, const struct call *call,
                                const struct member *param, const struct value *string)
{
    static const struct type nothing = {.kind = TYPE_VOID},
                             inner = {.kind = TYPE_POINTER, .size = 8, .target = &nothing},
                             outer = {.kind = TYPE_POINTER, .size = 8, .target = &inner};
    struct member untyped = *param;
    untyped.type = &outer;
    text_format(printer->out, ".%s = %#lx (", param->name, call_number(call, param));
    write_target(printer, call_value(call, &untyped).number, string);
    text_char(printer->out, ')');
}

/* A call that fails gives nothing. Where that is one number or handle, it keeps its place as 0. */
static struct value given_value(const struct call *call, const struct member *param)
{
    struct value value = call_value(call, param);
    if (!call->failed || !param->is_output || value.kind != VALUE_SCALAR ||
        value.type != param->type || !value.number)
        return value;
    const struct type *type = param->count ? NULL : param->type->target;
    if (param->select) {
        const struct constant *query =
            type_constant(param->select->type, call_number(call, param->select));
        type = query ? query->selects : NULL;
    }
    return type && type_is_scalar(type) ? (struct value){.type = type, .call = call} : value;
}

void ur_write_arguments(struct text *out, const struct call *call)
{
    struct printer printer = {.out = out};
    ARRAY_EACH(param, call->function->params) {
        struct value value = given_value(call, param);
        text_add(out, param->index ? ", " : "");
        if (value.kind == VALUE_STRING && param->type->target &&
            param->type->target->kind == TYPE_POINTER)
            write_string_output(&printer, call, param, &value);
        else
            write_member(&printer, param, call->entry, &value);
    }
}

void ur_write_result(struct text *out, const struct call *call)
{
    write_scalar(
        out, &(struct value){.type = call->function->schema->status, .number = call_status(call)});
}
