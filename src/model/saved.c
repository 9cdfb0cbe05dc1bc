#include "model/saved.h"

#include "text/escape.h"

/* Its strings point into its bytes. */
struct loaded_place {
    struct place place;
    char *bytes;
    bool is_whole;
};

void save_number(struct text *out, uint64_t number)
{
    SAVE(out, number);
}

static const char *take(struct loader *in, uint64_t size)
{
    if ((in->has_failed |= size > (size_t)(in->end - in->at)))
        return NULL;
    in->at += size;
    return in->at - size;
}

void load_bytes(struct loader *in, void *bytes, size_t size)
{
    const char *saved = take(in, size);
    if (saved)
        memcpy(bytes, saved, size);
    else
        memset(bytes, 0, size);
}

struct loader load_part(struct loader *in, uint64_t size)
{
    struct loader part = *in;
    part.has_failed = !take(in, size);
    part.end = in->at;
    return part;
}

uint64_t load_number(struct loader *in)
{
    uint64_t number;
    LOAD(in, number);
    return number;
}

uint64_t load_below(struct loader *in, uint64_t limit)
{
    uint64_t number = load_number(in);
    return (in->has_failed |= number >= limit) ? 0 : number;
}

bool load_next(const struct loader *in, uint64_t *left)
{
    return !in->has_failed && (*left)-- > 0;
}

void save_time(struct text *out, const struct process *process, int64_t time)
{
    save_number(out, (uint64_t)time - process->start_time);
}

int64_t load_time(struct loader *in)
{
    return (int64_t)(load_number(in) + in->process->start_time);
}

void save_string(struct text *out, const char *string)
{
    size_t size = string ? strlen(string) + 1 : 0;
    save_number(out, size);
    text_bytes(out, string ? string : "", size);
}

const char *load_string(struct loader *in)
{
    uint64_t size = load_number(in);
    const char *string = size ? take(in, size) : NULL;
    return (in->has_failed |= string && string[size - 1]) ? NULL : string;
}

const char *load_name(struct loader *in)
{
    const char *name = load_string(in);
    return name ? name : "";
}

char *load_safe_text(struct loader *in)
{
    const char *string = load_string(in);
    struct text safe = {0};
    if (string)
        text_safe(&safe, string);
    return string ? text_take(&safe) : NULL;
}

const char *load_word(struct loader *in)
{
    const char *word = load_string(in);
    for (const char *at = word; at && *at; at++)
        in->has_failed |= *at < ' ' || *at > '~' || *at == '"' || *at == '\\';
    if (!word || in->has_failed)
        return NULL;
    void **kept = map_slot_string(&in->loaded->words, word);
    return *kept ? *kept : (*kept = memory_string(word));
}

/* By name, since its number depends on which processes were read before. */
void save_function(struct text *out, const struct function *function)
{
    char *name = memory_format("%s %s", function->schema->api, function->name);
    save_string(out, name);
    free(name);
}

static const struct function *find_function(const struct process *process, const char *name)
{
    ARRAY_EACH(own, process->schemas) {
        const char *api = (*own)->schema->api;
        size_t length = strlen(api);
        if (strncmp(name, api, length) == 0 && name[length] == ' ')
            ARRAY_EACH(function, (*own)->schema->functions)
                if (strcmp((*function)->name, name + length + 1) == 0)
                    return *function;
    }
    return NULL;
}

const struct function *load_function(struct loader *in)
{
    const char *name = load_name(in);
    void **known = map_slot_string(&in->loaded->functions, name);
    if (!*known)
        *known = (void *)find_function(in->process, name);
    return (in->has_failed |= !*known) ? NULL : *known;
}

static void save_frame(struct text *out, const struct frame *frame)
{
    save_string(out, frame->function);
    save_string(out, frame->file);
    save_number(out, frame->line);
    save_string(out, frame->module);
    save_string(out, frame->module_path);
    save_number(out, frame->offset);
    save_number(out, frame->inlined);
    save_number(out, frame->owner);
}

static struct frame load_frame(struct loader *in)
{
    struct frame frame = {.function = load_string(in)};
    frame.file = load_string(in);
    frame.line = load_number(in);
    frame.module = load_string(in);
    frame.module_path = load_string(in);
    frame.offset = load_number(in);
    frame.inlined = load_number(in);
    frame.owner = load_below(in, FRAME_POOL + 1);
    return frame;
}

static void save_choice(struct text *out, const struct place *place, const struct frame *frame)
{
    save_number(out, frame ? frame - place->frames.items + 1 : 0);
}

static const struct frame *load_choice(struct loader *in, const struct place *place)
{
    uint64_t number = load_below(in, place->frames.count + 1);
    return number ? &place->frames.items[number - 1] : NULL;
}

/* Only what is needed to show it and to suppress it: the rules have had their say. */
static void save_parts(struct text *out, const struct place *place)
{
    save_number(out, place->frames.count);
    ARRAY_EACH(frame, place->frames)
        save_frame(out, frame);
    save_choice(out, place, place->location);
    save_choice(out, place, place->caller_frame);
    save_string(out, place->location ? place->source : NULL);
    save_string(out, place->front_call);
    save_string(out, place->why_no_line);
    save_number(out, place->has_stack);
    save_number(out, place->hash);
}

static void load_parts(struct loader *in, struct place *place)
{
    for (uint64_t left = load_number(in); load_next(in, &left);)
        ARRAY_PUSH(place->frames, load_frame(in));
    place->location = load_choice(in, place);
    place->caller_frame = load_choice(in, place);
    place->source = (char *)load_string(in);
    place->front_call = (char *)load_string(in);
    place->why_no_line = load_word(in);
    place->has_stack = load_number(in);
    place->hash = load_number(in);
    in->has_failed |= place->source && !place->location;
}

void save_place(struct text *out, const struct place *place)
{
    struct text parts = {0};
    if (place)
        save_parts(&parts, place);
    save_number(out, parts.size);
    text_bytes(out, place ? parts.data : "", parts.size);
    text_free(&parts);
}

const struct place *load_place(struct loader *in)
{
    uint64_t size = load_number(in);
    const char *bytes = size ? take(in, size) : NULL;
    if (!bytes)
        return NULL;
    struct loaded_place **known =
        (struct loaded_place **)map_slot(&in->loaded->places, bytes, size);
    if (!*known) {
        *known = NEW(struct loaded_place);
        const char *copy = (*known)->bytes = memory_copy(bytes, size);
        struct loader parts = {.at = copy, .end = copy + size, .loaded = in->loaded};
        load_parts(&parts, &(*known)->place);
        (*known)->is_whole = !parts.has_failed;
    }
    return (in->has_failed |= !(*known)->is_whole) ? NULL : &(*known)->place;
}

static void loaded_place_free(void *pointer)
{
    struct loaded_place *loaded = pointer;
    ARRAY_FREE(loaded->place.frames);
    free(loaded->bytes);
    free(loaded);
}

void loaded_free(struct loaded *loaded)
{
    map_clear(&loaded->places, loaded_place_free);
    map_clear(&loaded->functions, NULL);
    map_clear(&loaded->words, free);
}
