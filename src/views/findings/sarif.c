/* Findings as SARIF 2.1.0, for code-scanning services and editors. */
#include <ctype.h>

#include "views/completeness.h"
#include "views/findings/findings.h"

static const char *const levels[] = {"error", "warning", "note"};

/* In a SARIF message, brackets make a link and braces a placeholder. */
static void write_message(struct text *out, const char *key, const char *string)
{
    struct text plain = {0};
    for (; *string; string++) {
        if (strchr("[]{}", *string))
            text_char(&plain, strchr("[]", *string) ? '\\' : *string);
        text_char(&plain, *string);
    }
    text_format(out, "\"%s\": {\"text\": ", key);
    text_json_bytes(out, plain.data ? plain.data : "", plain.size);
    text_char(out, '}');
    text_free(&plain);
}

/* Services match relative paths with the files of a repository. */
static void write_uri(struct text *out, const char *path)
{
    path = path_from_working_folder(path);
    text_add(out, *path == '/' ? "{\"uri\": \"file://" : "{\"uri\": \"");
    for (; *path; path++)
        text_format(out,
                    (isascii(*path) && isalnum(*path)) || strchr("/-._~", *path) ? "%c" : "%%%02X",
                    (unsigned char)*path);
    text_add(out, "\"}");
}

/* The members of a location object. */
static void write_location(struct text *out, const struct frame *frame, const struct function *call)
{
    if (frame && (frame->file || frame->module_path)) {
        text_add(out, "\"physicalLocation\": {\"artifactLocation\": ");
        write_uri(out, frame->file ? frame->file : frame->module_path);
        if (frame->file && frame->line && frame->line <= INT32_MAX)
            text_format(out, ", \"region\": {\"startLine\": %u}", frame->line);
        text_add(out, "}, ");
    }
    text_add(out, "\"logicalLocations\": [{\"kind\": \"function\", \"fullyQualifiedName\": ");
    text_json(out, frame && frame->function ? frame->function : frame ? "?" : call->name);
    text_add(out, "}]");
}

static void write_related(struct text *out, const struct finding *finding)
{
    text_add(out, ",\n   \"relatedLocations\": [");
    ARRAY_EACH(related, finding->related) {
        size_t index = related - finding->related.items;
        char *message = memory_format("%s here%s%s", related->role, related->detail ? ": " : "",
                                      related->detail ? related->detail : "");
        text_format(out, "%s{\"id\": %zu, ", index ? ", " : "", index);
        write_message(out, "message", message);
        text_add(out, ", ");
        write_location(out, related->place->location, related->function);
        text_char(out, '}');
        free(message);
    }
    text_char(out, ']');
}

static void write_stack(struct text *out, const struct finding *finding)
{
    const char *separator = "";
    text_add(out, ",\n   \"stacks\": [{\"frames\": [");
    ARRAY_EACH(frame, finding->place->frames) {
        if (frame->owner != FRAME_USER)
            continue;
        text_format(out, "%s{\"location\": {", separator);
        write_location(out, frame, finding->function);
        text_add(out, "}}");
        separator = ", ";
    }
    text_add(out, "]}]");
}

static void write_result(struct text *out, const struct finding *finding)
{
    char *message = finding_message(finding);
    char *whole = memory_format("%s%s%s", message, finding->help ? "; " : "",
                                finding->help ? finding->help : "");
    text_format(out, "\n  {\"ruleId\": \"%s\", \"level\": \"%s\", \"occurrenceCount\": %lu, ",
                finding->rule->id, levels[finding->severity], finding->count);
    write_message(out, "message", whole);
    text_format(
        out, ",\n   \"partialFingerprints\": {\"xputrace/v1\": \"%016lx\"},\n   \"locations\": [{",
        finding->fingerprint);
    write_location(out, finding->place->location, finding->function);
    text_add(out, "}]");
    write_related(out, finding);
    write_stack(out, finding);
    if (finding->ranks.count) {
        text_add(out, ",\n   \"properties\": {\"ranks\": ");
        text_ranks_json(out, &finding->ranks);
        text_char(out, '}');
    }
    text_char(out, '}');
    free(whole);
    free(message);
}

static void write_rules(struct text *out)
{
    for (size_t i = 0; i < rule_count; i++) {
        text_format(out, "%s\n  {\"id\": \"%s\", \"defaultConfiguration\": {\"level\": \"%s\"}, ",
                    i ? "," : "", rules[i]->id, levels[rules[i]->severity]);
        write_message(out, "shortDescription", rules[i]->summary);
        text_add(out, ", ");
        write_message(out, "fullDescription", rules[i]->explanation);
        text_char(out, '}');
    }
}

static void write_invocation(struct text *out, const struct verdict *verdict,
                             const struct recording *recording)
{
    text_format(
        out, " \"invocations\": [{\"executionSuccessful\": %s, \"toolExecutionNotifications\": [",
        recording_has_faults(recording) ? "false" : "true");
    ARRAY_EACH(skipped, verdict->skipped)
        text_format(out,
                    "%s\n  {\"level\": \"warning\", \"message\": {\"text\": \"%s was not checked, "
                    "because %s\"}}",
                    skipped == verdict->skipped.items ? "" : ",", skipped->rule->id,
                    skipped->reason);
    text_add(out, "]}],\n");
}

void findings_write_sarif(struct text *out, const struct verdict *verdict,
                          const struct recording *recording)
{
    text_add(out,
             "{\"$schema\": "
             "\"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
             "sarif-schema-2.1.0.json\",\n"
             " \"version\": \"2.1.0\", \"runs\": [{\n"
             " \"tool\": {\"driver\": {\"name\": \"xputrace\", \"version\": \"" XPUTRACE_VERSION
             "\", \"rules\": [");
    write_rules(out);
    text_add(out, "]}},\n");
    write_invocation(out, verdict, recording);
    text_add(out, " \"results\": [");
    ARRAY_EACH(finding, verdict->findings) {
        text_add(out, finding == verdict->findings.items ? "" : ",");
        write_result(out, *finding);
    }
    text_add(out, "]}]}\n");
}
