#include "symbols/store_file.h"

#include <stdio.h>
#include <zlib.h>

#include "base/file.h"

enum { SIZE_LIMIT = 256 << 20, ID_LIMIT = 64 };

static void put_string(gzFile out, const char *string)
{
    gzputs(out, string ? string : "");
    gzputc(out, '\0');
}

static void put_number(gzFile out, uint64_t number)
{
    gzprintf(out, "%lu", number);
    gzputc(out, '\0');
}

static void put_item(gzFile out, const struct stored_item *item)
{
    if (!item->text && !item->list.frames.count)
        return;
    put_string(out, item->text ? "text" : "code");
    put_number(out, item->number);
    if (item->text)
        put_string(out, item->text);
    else
        put_number(out, item->list.frames.count);
    ARRAY_EACH(frame, item->list.frames) {
        put_string(out, frame->function);
        put_string(out, frame->file);
        put_number(out, frame->line);
    }
}

static void put_file(gzFile out, const struct stored_file *file)
{
    put_string(out, "file");
    put_string(out, file->first.path);
    for (size_t i = 0; i < file->first.build_id.size; i++)
        gzprintf(out, "%02x", file->first.build_id.bytes[i]);
    gzputc(out, '\0');
    put_number(out, file->first.time);
    put_number(out, file->last_seen);
    put_number(out, file->state);
    const struct stored_item *item;
    MAP_EACH(item, &file->items)
        put_item(out, item);
}

bool store_write(const struct store *store, const char *path)
{
    gzFile out = gzdopen(file_create(path), "w");
    if (!out)
        return false;
    const struct stored_file *file;
    MAP_EACH(file, &store->files)
        for (; file; file = file->other_version)
            put_file(out, file);
    int fault;
    gzerror(out, &fault);
    return gzclose(out) == Z_OK && fault == Z_OK;
}

struct fields {
    char *next, *end;
};

/* Empty unless the whole file is there and has its checksum. The caller frees `next`. */
static struct fields inflate_file(const char *path)
{
    enum { STEP = 64 << 10 };
    size_t size = 0, capacity = 0;
    gzFile in = gzdopen(file_open(path, &size), "r");
    if (!in)
        return (struct fields){0};
    char *bytes = NULL;
    int got = 1;
    for (size = 0; got > 0 && size<SIZE_LIMIT; size += got> 0 ? got : 0) {
        if (size + STEP > capacity)
            bytes = memory_resize(bytes, capacity = 2 * size + STEP, 1);
        got = gzread(in, bytes + size, STEP);
    }
    bool is_compressed = !gzdirect(in);
    bool is_whole = gzclose(in) == Z_OK && is_compressed && !got && size && !bytes[size - 1];
    return (struct fields){bytes, bytes + (is_whole ? size : 0)};
}

static const char *take_field(struct fields *fields)
{
    if (fields->next == fields->end)
        return "";
    const char *field = fields->next;
    fields->next += strlen(field) + 1;
    return field;
}

static uint64_t take_number(struct fields *fields)
{
    return strtoull(take_field(fields), NULL, 10);
}

static char *take_string(struct fields *fields)
{
    const char *field = take_field(fields);
    return *field ? memory_string(field) : NULL;
}

static struct stored_file *take_file(struct fields *fields, struct store *store)
{
    uint8_t id[ID_LIMIT];
    struct used_file first = {.path = take_field(fields), .build_id.bytes = id};
    for (const char *digits = take_field(fields);
         digits[0] && digits[1] && first.build_id.size < sizeof id; digits += 2)
        id[first.build_id.size++] = strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    first.time = take_number(fields);
    struct stored_file *file = store_version(store, &first, take_number(fields));
    file->state = take_number(fields) == MODULE_HAS_LINES ? MODULE_HAS_LINES : MODULE_NO_LINES;
    return file;
}

/* What another launch has stored already stays, since frames point into it. */
static void take_code(struct fields *fields, struct stored_item *item)
{
    struct frame_list list = {0};
    for (uint64_t left = take_number(fields); left && fields->next < fields->end; left--) {
        struct frame frame = {.function = take_string(fields), .inlined = left > 1};
        frame.file = take_string(fields);
        frame.line = take_number(fields);
        ARRAY_PUSH(list.frames, frame);
    }
    if (item->list.frames.count)
        frame_list_free(&list);
    else
        item->list = list;
}

static void take_text(struct fields *fields, struct stored_item *item)
{
    free(item->text);
    item->text = memory_string(take_field(fields));
}

void store_read(struct store *store, const char *path)
{
    struct fields fields = inflate_file(path);
    char *bytes = fields.next;
    for (struct stored_file *file = NULL; fields.next != fields.end;) {
        const char *kind = take_field(&fields);
        if (strcmp(kind, "file") == 0)
            file = take_file(&fields, store);
        else if (file && strcmp(kind, "code") == 0)
            take_code(&fields, store_item(file, take_number(&fields)));
        else if (file && strcmp(kind, "text") == 0)
            take_text(&fields, store_item(file, take_number(&fields)));
        else
            break;
    }
    free(bytes);
}
