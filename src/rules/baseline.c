#include "rules/baseline.h"

#include <jansson.h>

#include "base/file.h"
#include "base/hash.h"

typedef ARRAY(uint64_t) hash_list;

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
        hash_list **hashes = (hash_list **)map_slot_number(&baseline->lines, fingerprint);
        if (!*hashes)
            *hashes = NEW(hash_list);
        text = json_string_value(json_object_get(json_array_get(findings, i), "source_hash"));
        ARRAY_PUSH(**hashes, text ? strtoull(text, NULL, 16) : 0);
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

static void hashes_free(void *hashes)
{
    ARRAY_FREE(*(hash_list *)hashes);
    free(hashes);
}

void baseline_free(struct baseline *baseline)
{
    map_clear(&baseline->lines, hashes_free);
}

uint64_t baseline_source_hash(const struct finding *finding)
{
    uint64_t hash = 0;
    for (const char *at = finding->place->source;
         at && *at && !(at[0] == '/' && (at[1] == '/' || at[1] == '*')); at++)
        hash = *at == ' ' ? hash : hash_bytes(hash, at, 1);
    return hash;
}

bool baseline_take(struct baseline *baseline, const struct finding *finding)
{
    hash_list *hashes = map_get_number(&baseline->lines, finding->fingerprint);
    uint64_t own = baseline_source_hash(finding);
    for (size_t i = 0; hashes && i < hashes->count; i++) {
        if (hashes->items[i] == own || !hashes->items[i] || !own) {
            hashes->items[i] = hashes->items[--hashes->count];
            return true;
        }
    }
    return false;
}
