/* Findings for scripts, and as a baseline. Keys are only ever added. */
#include "views/completeness.h"
#include "views/findings/findings.h"
#include "views/omissions.h"

static void write_frame(struct text *out, const struct frame *frame)
{
    if (!frame) {
        text_add(out, "null");
        return;
    }
    text_add(out, "{\"file\": ");
    text_json(out, frame->file);
    text_format(out, frame->line ? ", \"line\": %u" : ", \"line\": null", frame->line);
    text_add(out, ", \"function\": ");
    text_json(out, frame->function);
    text_add(out, ", \"module\": ");
    text_json(out, frame->module);
    text_format(out, ", \"offset\": \"0x%lx\"}", frame->offset);
}

/* From the user's own frame outwards, without what starts a thread. */
static void write_stack(struct text *out, const struct place *place)
{
    const char *separator = "";
    text_add(out, ",\n   \"stack\": [");
    ARRAY_EACH(frame, place->frames) {
        if ((place->location && frame < place->location) || frame->owner == FRAME_SYSTEM)
            continue;
        text_add(out, separator);
        write_frame(out, frame);
        separator = ",\n             ";
    }
    text_char(out, ']');
}

static void write_related(struct text *out, const struct finding *finding)
{
    text_add(out, ",\n   \"related\": [");
    ARRAY_EACH(related, finding->related) {
        text_format(out, "%s{\"role\": \"%s\", \"call\": ",
                    related == finding->related.items ? "" : ",\n               ", related->role);
        text_json(out, related->function->name);
        text_add(out, ", \"detail\": ");
        text_json(out, related->detail);
        text_add(out, ", \"location\": ");
        write_frame(out, related->place->location);
        text_char(out, '}');
    }
    text_char(out, ']');
}

static void write_optional(struct text *out, const char *key, const char *string)
{
    if (!string)
        return;
    text_format(out, ",\n   \"%s\": ", key);
    text_json(out, string);
}

static void write_finding(struct text *out, const struct finding *finding)
{
    char *message = finding_message(finding);
    text_format(
        out,
        "\n  {\"rule\": \"%s\", \"severity\": \"%s\", \"count\": %lu, \"fingerprint\": \"%016lx\"",
        finding->rule->id, severity_names[finding->severity], finding->count, finding->fingerprint);
    write_optional(out, "message", message);
    if (finding->place->source)
        text_format(out, ", \"source_hash\": \"%016lx\"", baseline_source_hash(finding));
    write_optional(out, "help", finding->help);
    write_optional(out, "log", finding->log);
    free(message);
    text_format(out, ",\n   \"api\": \"%s\", \"call\": ", finding->function->schema->api);
    text_json(out, finding->function->name);
    if (finding->severity == SEVERITY_ADVICE)
        text_format(out, ", \"cost\": {\"calls\": %lu, \"bytes\": %lu, \"time_ns\": %lu}",
                    finding->count, finding->bytes, finding->time);
    else if (finding->bytes)
        text_format(out, ", \"bytes\": %lu", finding->bytes);
    if (finding->ranks.count) {
        text_add(out, ",\n   \"ranks\": ");
        text_ranks_json(out, &finding->ranks);
    }
    text_add(out, ",\n   \"location\": ");
    write_frame(out, finding->place->location);
    write_stack(out, finding->place);
    write_related(out, finding);
    text_char(out, '}');
}

void findings_write_json(struct text *out, const struct verdict *verdict,
                         const struct recording *recording)
{
    text_format(out, "{\"complete\": %s, \"skipped_rules\": [",
                recording_is_complete(recording) ? "true" : "false");
    ARRAY_EACH(skipped, verdict->skipped)
        text_format(out, "%s\"%s\"", skipped == verdict->skipped.items ? "" : ", ",
                    skipped->rule->id);
    text_add(out, "], \"skipped_because\": {");
    ARRAY_EACH(skipped, verdict->skipped)
        text_format(out, "%s\"%s\": \"%s\"", skipped == verdict->skipped.items ? "" : ", ",
                    skipped->rule->id, skipped->reason);
    text_add(out, "},\n");
    json_write_omissions(out, recording);
    text_format(out,
                " \"suppressed\": %zu, \"in_baseline\": %zu, \"forgotten_commands\": %lu,\n "
                "\"findings\": [",
                verdict->suppressed, verdict->in_baseline, verdict->forgotten_commands);
    ARRAY_EACH(finding, verdict->findings) {
        text_add(out, finding == verdict->findings.items ? "" : ",");
        write_finding(out, *finding);
    }
    text_add(out, "]}\n");
}
