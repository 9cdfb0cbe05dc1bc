#include "views/report/catalogue.h"

#include "base/file.h"
#include "model/names.h"
#include "text/escape.h"
#include "text/short_names.h"

enum { NAME_LIMIT = 4096, VALUE_LIMIT = 1000, CALLER_LIMIT = 8 };
enum { CONTEXT_LINES = 3, LINE_LIMIT = 240, FILE_LIMIT = 64 << 20 };

struct catalogued_name {
    char *name, *api;
    const char *kind;
};

struct source_file {
    char *path;
    bool is_as_it_ran; /* else it is absent or was edited, and is not read */
    struct map lines;
    struct text stored; /* items of JSON: each place's own line, as the recording has it */
};

static void *as_pointer(size_t number)
{
    return (void *)number;
}

/* As JSON, of safe text. */
static void add_text(struct text *out, const char *string, size_t limit)
{
    struct text safe = {0};
    text_safe_cut(&safe, string ? string : "", limit);
    text_json_bytes(out, safe.data, safe.size);
    text_free(&safe);
}

uint32_t catalogue_name(struct catalogue *catalogue, const char *name, const char *kind,
                        const char *api)
{
    struct text *key = &catalogue->key;
    key->size = 0;
    text_bytes(key, name, strlen(name) + 1);
    text_bytes(key, kind, strlen(kind) + 1);
    text_add(key, api);
    void **number = map_slot(&catalogue->name_numbers, key->data, key->size);
    if (!*number) {
        ARRAY_PUSH(catalogue->names,
                   (struct catalogued_name){memory_string(name), memory_string(api), kind});
        *number = as_pointer(catalogue->names.count);
    }
    return (uintptr_t)*number;
}

static uint32_t number_of(struct numbered *list, const struct text *json, size_t room)
{
    void *number = map_get(&list->numbers, json->data, json->size);
    if (number || list->json.size > room)
        return (uintptr_t)number;
    *map_slot(&list->numbers, json->data, json->size) = number =
        as_pointer(map_count(&list->numbers) + 1);
    text_char(&list->json, ',');
    text_bytes(&list->json, json->data, json->size);
    return (uintptr_t)number;
}

/* One string, which the page splits only when it shows it. Safe text has no tab or line end. */
uint32_t catalogue_details(struct catalogue *catalogue, const struct details *details, size_t room)
{
    struct text lines = {0};
    ARRAY_EACH(detail, details->list) {
        text_add(&lines, lines.size ? "\n" : "");
        text_safe(&lines, detail->name);
        text_char(&lines, '\t');
        text_safe_cut(&lines, detail_value(details, detail), VALUE_LIMIT);
    }
    if (!lines.size)
        return 0;
    catalogue->key.size = 0;
    text_json_bytes(&catalogue->key, lines.data, lines.size);
    text_free(&lines);
    return number_of(&catalogue->details, &catalogue->key, room);
}

static void want_source(struct catalogue *catalogue, const struct place *place)
{
    const struct frame *frame = place->location;
    struct source_file **slot =
        (struct source_file **)map_slot_string(&catalogue->files, frame->file);
    if (!*slot)
        *(*slot = NEW(struct source_file)) = (struct source_file){
            .path = memory_string(frame->file), .is_as_it_ran = place->has_source_file};
    struct source_file *file = *slot;
    if (!file->is_as_it_ran && !map_get_number(&file->lines, frame->line)) {
        text_format(&file->stored, "%s\"%u\":", file->stored.size ? "," : "", frame->line);
        add_text(&file->stored, place->source, LINE_LIMIT);
    }
    int64_t reach = file->is_as_it_ran ? CONTEXT_LINES : 0;
    for (int64_t offset = -reach; offset <= reach; offset++)
        *map_slot_number(&file->lines, frame->line + offset) = file;
}

static void add_frame(struct text *out, const struct frame *frame)
{
    struct text text = {0};
    text_frame(&text, frame);
    text_json_bytes(out, text.data, text.size);
    text_free(&text);
}

static void describe_place(struct text *out, const struct place *place)
{
    const struct frame *location = place->location;
    size_t callers = 0;
    text_add(out, "{\"text\":");
    add_frame(out, location);
    text_add(out, ",\"file\":");
    text_json(out, location->file);
    text_format(out, ",\"line\":%u,\"hint\":", location->line);
    text_json(out, location->line ? NULL : place->why_no_line);
    text_add(out, ",\"callers\":[");
    ARRAY_EACH(frame, place->frames) {
        if (frame <= location || frame->owner != FRAME_USER || (!frame->function && !frame->line) ||
            callers == CALLER_LIMIT)
            continue;
        text_add(out, callers++ ? "," : "");
        add_frame(out, frame);
    }
    text_add(out, "]}");
}

uint32_t catalogue_place(struct catalogue *catalogue, const struct place *place)
{
    if (!place || !place->location)
        return 0;
    void **known = map_slot_number(&catalogue->known_places, (uintptr_t)place);
    if (!*known) {
        catalogue->key.size = 0;
        describe_place(&catalogue->key, place);
        *known = as_pointer(number_of(&catalogue->places, &catalogue->key, SIZE_MAX));
        if (place->source)
            want_source(catalogue, place);
    }
    return (uintptr_t)*known;
}

static void finish_names(struct catalogue *catalogue, struct text *out)
{
    ARRAY(const char *) kernels = {0};
    ARRAY_EACH(each, catalogue->names)
        if (strcmp(each->kind, "kernel") == 0)
            ARRAY_PUSH(kernels, each->name);
    char **shortened = memory_zeroed(kernels.count + 1, sizeof *shortened), **next = shortened;
    short_names(kernels.items, kernels.count, shortened);
    text_add(out, ",\"names\":[null");
    ARRAY_EACH(each, catalogue->names) {
        char *label = strcmp(each->kind, "kernel") == 0 ? *next++ : NULL;
        text_add(out, ",{\"whole\":");
        add_text(out, each->name, NAME_LIMIT);
        text_add(out, ",\"label\":");
        add_text(out, label ? label : each->name, LINE_LIMIT);
        text_format(out, ",\"kind\":\"%s\",\"api\":", each->kind);
        add_text(out, each->api, LINE_LIMIT);
        text_char(out, '}');
        free(label);
        free(each->name);
        free(each->api);
    }
    text_char(out, ']');
    free(shortened);
    ARRAY_FREE(kernels);
    ARRAY_FREE(catalogue->names);
}

static void finish_list(struct numbered *list, const char *key, struct text *out)
{
    text_format(out, ",\"%s\":[null", key);
    if (list->json.size)
        text_bytes(out, list->json.data, list->json.size);
    text_char(out, ']');
    map_clear(&list->numbers, NULL);
    text_free(&list->json);
}

static void write_source(struct text *out, const struct source_file *file)
{
    struct error ignored;
    char *text = file->is_as_it_ran ? file_read_text(file->path, FILE_LIMIT, &ignored) : NULL;
    char *rest = text, *line;
    const char *separator = "";
    text_add(out, ",[");
    text_json(out, file->path);
    text_add(out, ",{");
    if (file->stored.size)
        text_bytes(out, file->stored.data, file->stored.size);
    for (uint64_t number = 1; (line = strsep(&rest, "\n")) && (rest || *line); number++) {
        if (!map_get_number(&file->lines, number))
            continue;
        struct text spaced = {0};
        for (; *line; line++)
            text_bytes(&spaced, *line == '\t' ? "    " : line, *line == '\t' ? 4 : 1);
        text_format(out, "%s\"%lu\":", separator, number);
        text_char(&spaced, '\0');
        add_text(out, spaced.data, LINE_LIMIT);
        text_free(&spaced);
        separator = ",";
    }
    text_add(out, "}]");
    free(text);
}

static void file_free(void *pointer)
{
    struct source_file *file = pointer;
    map_clear(&file->lines, NULL);
    text_free(&file->stored);
    free(file->path);
    free(file);
}

void catalogue_finish(struct catalogue *catalogue, struct text *out)
{
    struct source_file *file;
    finish_names(catalogue, out);
    finish_list(&catalogue->details, "details", out);
    finish_list(&catalogue->places, "places", out);
    text_add(out, ",\"sources\":[[null,{}]");
    MAP_EACH(file, &catalogue->files)
        write_source(out, file);
    text_char(out, ']');
    map_clear(&catalogue->files, file_free);
    map_clear(&catalogue->name_numbers, NULL);
    map_clear(&catalogue->known_places, NULL);
    text_free(&catalogue->key);
}
