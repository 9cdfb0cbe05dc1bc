#include "views/report/report.h"

#include "views/completeness.h"
#include "views/filter/sieve.h"
#include "views/findings/findings.h"
#include "views/report/collector.h"
#include "views/report/page.h"

enum { LOG_LIMIT = 8 << 10 };

struct html_report {
    struct text *out;
    struct view_options options; /* its views write to `json` */
    struct text json;
    struct view *summary, *collector;
    struct census *census;
    struct observer *observers[REPORT_FIRST_OBSERVERS];
    struct fold_plan plan;
    struct catalogue catalogue;
};

struct html_report *html_report_new(const struct view_options *options)
{
    struct html_report *report = NEW(struct html_report);
    report->out = options->out;
    report->options = *options;
    report->options.out = &report->json;
    report->options.format = FORMAT_JSON;
    report->summary = summary_view_new(&report->options);
    report->census = census_new(&report->options);
    report->observers[0] = checker_observer(options->checker);
    report->observers[1] = &report->summary->observer;
    report->observers[2] = census_observer(report->census);
    return report;
}

struct observer *const *html_report_first_observers(struct html_report *report)
{
    return report->observers;
}

static void write_string(struct text *out, const char *key, const char *string)
{
    text_format(out, ",\"%s\":", key);
    text_json(out, string);
}

static void write_related(struct html_report *report, const struct finding *finding)
{
    struct text *out = &report->json;
    text_add(out, ",\"related\":[");
    ARRAY_EACH(related, finding->related) {
        text_format(out, "%s{\"place\":%u", related == finding->related.items ? "" : ",",
                    catalogue_place(&report->catalogue, related->place));
        write_string(out, "role", related->role);
        write_string(out, "call", related->function->name);
        write_string(out, "detail", related->detail);
        text_char(out, '}');
    }
    text_char(out, ']');
}

static void write_finding(struct html_report *report, const struct finding *finding)
{
    struct text *out = &report->json;
    char *message = finding_message(finding);
    text_format(out, "{\"moment\":%ld,\"count\":%lu,\"bytes\":%lu,\"cost\":%lu,\"place\":%u",
                finding->first_time, finding->count, finding->bytes, finding->time,
                catalogue_place(&report->catalogue, finding->place));
    write_string(out, "rule", finding->rule->id);
    write_string(out, "severity", severity_names[finding->severity]);
    write_string(out, "message", message);
    write_string(out, "call", finding->function->name);
    write_string(out, "help", finding->help);
    write_string(out, "explanation", finding->rule->explanation);
    text_add(out, ",\"log\":");
    text_json_bytes(out, finding->log, finding->log ? strnlen(finding->log, LOG_LIMIT) : 0);
    write_related(report, finding);
    text_char(out, '}');
    free(message);
}

static void write_findings(struct html_report *report, const struct verdict *verdict)
{
    struct text *out = &report->json;
    text_format(out, ",\"hidden\":%zu,\"findings\":[", verdict->suppressed + verdict->in_baseline);
    ARRAY_EACH(finding, verdict->findings) {
        text_add(out, finding == verdict->findings.items ? "" : ",");
        write_finding(report, *finding);
    }
    text_add(out, "],\"skipped\":[");
    ARRAY_EACH(skipped, verdict->skipped) {
        text_format(out, "%s{\"rule\":\"%s\"", skipped == verdict->skipped.items ? "" : ",",
                    skipped->rule->id);
        write_string(out, "reason", skipped->reason);
        text_char(out, '}');
    }
    text_char(out, ']');
}

static void write_warnings(struct text *out, const struct recording *recording)
{
    struct text lines = {0};
    text_faults(&lines, recording);
    text_notices(&lines, recording);
    if (recording->filter) {
        text_choice(&lines, recording);
        text_add(&lines, "; memory is that of the whole run\n");
    }
    ARRAY_EACH(process, recording->processes) {
        if (process_ending(*process) > ENDING_CALLED_EXIT) {
            text_ending(&lines, *process);
            text_end_line(&lines);
        }
    }
    text_add(out, ",\"warnings\":");
    text_json_bytes(out, lines.data, lines.size);
    text_free(&lines);
}

static void write_run(struct text *out, const struct recording *recording)
{
    const struct launch_page *launch =
        recording->launches.count ? &recording->launches.items[0]->page : NULL;
    bool has_ended = launch && launch->state == LAUNCH_ENDED;
    text_format(out, ",\"started\":%lu,\"duration\":%ld", recording->origin / 1000000,
                has_ended ? (int64_t)(launch->end.nanoseconds - launch->start.nanoseconds) : 0);
    write_string(out, "command", launch ? launch->command : "");
    write_string(out, "version", XPUTRACE_VERSION);
    write_warnings(out, recording);
}

struct observer *html_report_second_observer(struct html_report *report,
                                             const struct recording *first)
{
    const struct verdict *verdict = checker_verdict(report->options.checker);
    text_add(&report->json, "{\"summary\":");
    report->summary->finish(report->summary, first);
    report->summary->free(report->summary);
    write_run(&report->json, first);
    write_findings(report, verdict);
    report->plan = census_finish(report->census, verdict);
    report->collector = collector_view_new(&report->options, &report->plan, &report->catalogue);
    return &report->collector->observer;
}

void html_report_finish(struct html_report *report, const struct recording *second)
{
    report->collector->finish(report->collector, second);
    catalogue_finish(&report->catalogue, &report->json);
    report->collector->free(report->collector);
    text_char(&report->json, '}');
    page_write(report->out, &report->json);
    text_free(&report->json);
    ARRAY_FREE(report->plan.windows);
    free(report);
}
