#include "rules/baseline.h"

#include <jansson.h>

#include "base/file.h"

static bool add_findings(struct baseline *baseline, const json_t *root, const char *path,
                         struct error *error)
{
    const json_t *findings = json_object_get(root, "findings");
    if (!json_is_array(findings))
        return error_set(error,
                         "%s:1: it has no \"findings\" list; a baseline is the output of `xputrace "
                         "check --format json`",
                         path);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *text =
            json_string_value(json_object_get(json_array_get(findings, i), "fingerprint"));
        char *end = NULL;
        uint64_t fingerprint = text ? strtoull(text, &end, 16) : 0;
        if (!text || end == text || *end)
            return error_set(error,
                             "%s: finding %zu lacks its \"fingerprint\" of hexadecimal digits",
                             path, i + 1);
        void **count = map_slot_number(&baseline->counts, fingerprint);
        if (!*count)
            *count = NEW(size_t);
        ++*(size_t *)*count;
    }
    return true;
}

bool baseline_load(struct baseline *baseline, const char *path, struct error *error)
{
    enum { FILE_LIMIT = 256 << 20 };
    char *text = file_read_text(path, FILE_LIMIT, error);
    if (!text)
        return false;
    json_error_t cause;
    json_t *root = json_loads(text, JSON_ALLOW_NUL, &cause);
    bool loaded =
        root ? add_findings(baseline, root, path, error)
             : error_set(error, "%s:%d: not the JSON of `xputrace check --format json`: %s", path,
                         cause.line, cause.text);
    json_decref(root);
    free(text);
    return loaded;
}

void baseline_free(struct baseline *baseline)
{
    map_clear(&baseline->counts, free);
}

bool baseline_take(struct baseline *baseline, const struct finding *finding)
{
    size_t *count = map_get_number(&baseline->counts, finding->fingerprint);
    if (!count || !*count)
        return false;
    --*count;
    return true;
}
