#include "sync/http/listing.h"

#include "base/bytes.h"
#include "base/error.h"
#include "sync/http/address.h"

#include <expat.h>
#include <limits.h>

typedef struct s3_page {
    XML_Parser parser;
    unsigned depth;
    bool is_listing;
    bool truncated;
    bool url_encoded;
    s3_page_token text; ///< Of the element being read. No field is longer than a token.
    size_t text_size;
    s3_page_token prefix, key, etag;
    s3_page_token *next;
    byte_writer objects; ///< Key and ETag strings in turn: the prefix may come after them.
} s3_page;

bool svs__s3_tag(const char *etag, char *tag, size_t capacity) {
    size_t size = strlen(etag);
    if (size >= 2 && etag[0] == '"' && etag[size - 1] == '"') {
        etag++;
        size -= 2;
    }
    if (size == 0 || size >= capacity) return false;
    for (size_t i = 0; i < size; i++)
        if (etag[i] <= ' ' || etag[i] > '~' || etag[i] == '"') return false;
    memcpy(tag, etag, size);
    tag[size] = '\0';
    return true;
}

static void refuse_page(s3_page *page) { XML_StopParser(page->parser, XML_FALSE); }

static void on_doctype(void *page, const char *, const char *, const char *, int) {
    refuse_page(page);
}

static void on_start(void *context, const char *name, const char **) {
    s3_page *page = context;
    if (page->depth++ == 0) page->is_listing = strcmp(name, "ListBucketResult") == 0;
    if (page->depth == 2) page->key.text[0] = page->etag.text[0] = '\0';
    page->text_size = 0;
}

static void on_text(void *context, const char *text, int size) {
    s3_page *page = context;
    if ((size_t)size >= sizeof page->text.text - page->text_size) {
        refuse_page(page);
        return;
    }
    memcpy(page->text.text + page->text_size, text, (size_t)size);
    page->text_size += (size_t)size;
}

static void end_field(s3_page *page, const char *name) {
    const char *text = page->text.text;
    if (strcmp(name, "Prefix") == 0) page->prefix = page->text;
    if (strcmp(name, "NextContinuationToken") == 0) *page->next = page->text;
    if (strcmp(name, "IsTruncated") == 0) page->truncated = strcmp(text, "true") == 0;
    if (strcmp(name, "EncodingType") == 0) page->url_encoded = strcmp(text, "url") == 0;
    if (strcmp(name, "Contents") == 0) {
        svs__write(&page->objects, page->key.text, strlen(page->key.text) + 1);
        svs__write(&page->objects, page->etag.text, strlen(page->etag.text) + 1);
    }
}

static void on_end(void *context, const char *name) {
    s3_page *page = context;
    page->text.text[page->text_size] = '\0';
    page->text_size = 0;
    if (page->depth == 2) end_field(page, name);
    if (page->depth == 3 && strcmp(name, "Key") == 0) page->key = page->text;
    if (page->depth == 3 && strcmp(name, "ETag") == 0) page->etag = page->text;
    page->depth--;
}

static svs_status not_a_listing(svs_error *error) {
    return svs_fail(error, SVS_UNREACHABLE,
                    "the reply is not an S3 listing. Check the URL, and whether the network wants "
                    "a login");
}

static svs_status parse_page(s3_page *page, svs_span xml, svs_error *error) {
    page->parser = XML_ParserCreate(nullptr);
    if (!page->parser) return svs__no_memory(error);
    XML_SetUserData(page->parser, page);
    XML_SetStartDoctypeDeclHandler(page->parser, on_doctype);
    XML_SetElementHandler(page->parser, on_start, on_end);
    XML_SetCharacterDataHandler(page->parser, on_text);
    const bool parsed = xml.size <= INT_MAX &&
                        XML_Parse(page->parser, xml.data, (int)xml.size, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(page->parser);
    if (!parsed || !page->is_listing || (page->truncated && !page->next->text[0]))
        return not_a_listing(error);
    if (!page->truncated) page->next->text[0] = '\0';
    return svs__writer_finish(&page->objects, error);
}

static svs_status announce_objects(s3_page *page, svs_transfer *transfer, svs_error *error) {
    if (page->url_encoded) svs__percent_decode(page->prefix.text, true);
    const size_t skipped = strlen(page->prefix.text);
    const svs_buffer *objects = page->objects.buffer;
    for (char *next = objects->data; next < objects->data + objects->size;) {
        char *key = next;
        char *etag = key + strlen(key) + 1;
        next = etag + strlen(etag) + 1;
        if (page->url_encoded) svs__percent_decode(key, true);
        if (strncmp(key, page->prefix.text, skipped) != 0) return not_a_listing(error);
        const char *name = key + skipped;
        if (!*name || strchr(name, '/')) continue;
        char tag[sizeof transfer->tag];
        if (!svs__s3_tag(etag, tag, sizeof tag)) return not_a_listing(error);
        TRY(transfer->found(transfer, name, tag));
    }
    return SVS_OK;
}

svs_status svs__s3_read_page(svs_span xml, svs_transfer *transfer, s3_page_token *next,
                             const svs_allocator *allocator, svs_error *error) {
    svs_buffer objects = {.allocator = *allocator};
    next->text[0] = '\0';
    s3_page page = {.next = next, .objects = svs__writer(&objects)};
    svs_status status = parse_page(&page, xml, error);
    if (status == SVS_OK) status = announce_objects(&page, transfer, error);
    svs_buffer_free(&objects);
    return status;
}
