/* The arguments and results of Level Zero and CUDA, where no pointer is followed but a string. */
#include <ctype.h>

#include "text/escape.h"
#include "text/numbers.h"
#include "views/scalar.h"
#include "views/sycl_trace/parts.h"

static void write_argument(struct text *out, const struct call *call, const struct member *param)
{
    const struct type *type = param->type;
    struct value value = call_value(call, param);
    if (value.kind == VALUE_STRING && !param->is_output)
        text_safe_bytes(out, value.bytes.data, value.bytes.size);
    else if (!type_is_scalar(type))
        text_add(out, "<non-printable>");
    else if (type->kind == TYPE_POINTER || type->kind == TYPE_HANDLE)
        text_format(out, "%#lx", call_number(call, param));
    else if (type->kind == TYPE_ENUM || type->kind == TYPE_FLAGS)
        text_constant(out, type, value.number);
    else if (type->kind == TYPE_FLOAT)
        text_format(out, "%g", value_real(&value));
    else
        text_integer(out, type, value.number);
}

void native_write_arguments(struct text *out, const struct call *call, const char *margin)
{
    ARRAY_EACH(param, call->function->params) {
        text_format(out, "%s   %s: ", margin, param->name);
        write_argument(out, call, param);
        text_char(out, '\n');
    }
}

/* ZE_RESULT_ERROR_DEVICE_LOST is "device lost". */
static void write_in_words(struct text *out, const char *name)
{
    static const char *const prefixes[] = {"ZE_RESULT_", "CUDA_", "ERROR_"};
    if (strcmp(name, "CUDA_SUCCESS") == 0)
        name = "no error";
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            name += strlen(prefixes[i]);
    for (; *name; name++)
        text_char(out, (char)(*name == '_' ? ' ' : tolower(*name)));
}

void native_write_result(struct text *out, const struct call *call, bool is_verbose)
{
    const struct constant *result =
        type_constant(call->function->schema->status, call_status(call));
    text_add(out, result ? result->name : "UNKNOWN ERROR");
    if (result && is_verbose) {
        text_add(out, " (");
        write_in_words(out, result->name);
        text_char(out, ')');
    }
}
