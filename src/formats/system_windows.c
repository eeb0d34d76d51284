#include "formats/system.h"

#ifdef _WIN32
#include "base/error.h"
#include "base/memory.h"
#include "base/windows.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

// ---- Files --------------------------------------------------------------------------------------

static svs_status unreadable_on_windows(bool is_folder, const char *path, svs_error *error) {
    const svs_status status =
        svs__is_not_found() || GetLastError() == ERROR_DIRECTORY
            ? svs_fail(error, SVS_ABSENT, "there is no such %s", is_folder ? "folder" : "file")
            : svs__windows_failure(is_folder ? "list the folder" : "read the file", error);
    return svs__in_file(status, path, error);
}

// Not _wfopen, which would keep a spreadsheet from saving over the file meanwhile.
svs_status svs__open_for_reading(const char *path, FILE **file, uint64_t *size, svs_error *error) {
    wide_path wide;
    if (!svs__wide_path(path, &wide)) return unreadable_on_windows(false, path, error);
    const HANDLE handle =
        svs__open_patiently(&wide, GENERIC_READ, share_everything, OPEN_EXISTING, nullptr);
    if (handle == INVALID_HANDLE_VALUE) return unreadable_on_windows(false, path, error);

    windows_facts facts;
    svs_status status = SVS_OK;
    if (!svs__windows_facts(handle, &facts)) {
        status = svs__windows_failure("examine the file", error);
    } else if (!facts.is_file) {
        status = svs_fail(error, SVS_UNREACHABLE, "is not a regular file");
    }
    const int descriptor = status == SVS_OK ? _open_osfhandle((intptr_t)handle, _O_RDONLY) : -1;
    *file = descriptor < 0 ? nullptr : _fdopen(descriptor, "rb");
    *size = facts.size;
    if (*file) return SVS_OK;
    if (descriptor < 0) CloseHandle(handle);
    if (descriptor >= 0) _close(descriptor);
    if (status == SVS_OK) status = svs_fail(error, SVS_UNREACHABLE, "too many files are open");
    return svs__in_file(status, path, error);
}

typedef struct name_collector {
    void (*found)(void *list, const char *name);
    void *list;
} name_collector;

static bool collect_name(void *context, const char *name) {
    const name_collector *collector = context;
    collector->found(collector->list, name);
    return true;
}

svs_status svs__list_folder(const char *folder, void (*found)(void *list, const char *name),
                            void *list, svs_error *error) {
    wide_path wide;
    const bool listed = svs__wide_path(folder, &wide) &&
                        svs__each_windows_file(&wide, collect_name, &(name_collector){found, list});
    return listed ? SVS_OK : unreadable_on_windows(true, folder, error);
}

uint64_t svs__file_stamp(const char *path) {
    wide_path wide;
    if (!svs__wide_path(path, &wide)) return 0;
    // Asking for no access works even while an editor shares the file with no one.
    const HANDLE handle =
        CreateFileW(wide.text, 0, share_everything, nullptr, OPEN_EXISTING, 0, nullptr);
    if (handle == INVALID_HANDLE_VALUE) return 0;
    windows_facts facts;
    const bool is_file = svs__windows_facts(handle, &facts) && facts.is_file;
    CloseHandle(handle);
    return is_file ? facts.token | 1 : 0;
}

// ---- Encodings ----------------------------------------------------------------------------------

// Windows has numbers for these, but does not convert them.
enum { PAGE_UTF16LE = 1200, PAGE_UTF16BE = 1201, PAGE_UTF32LE = 12000, PAGE_UTF32BE = 12001 };

// Takes the names that iconv does, in any case and with or without punctuation. 0 if unknown.
static UINT code_page_named(const char *encoding) {
    static const struct {
        const char *name;
        UINT page;
        bool numbered; ///< A number follows the name, and is added to `page`.
    } pages[] = {
        {"utf8", CP_UTF8, false},
        {"ascii", CP_UTF8, false},
        {"usascii", CP_UTF8, false},
        {"utf16", PAGE_UTF16LE, false},
        {"utf16le", PAGE_UTF16LE, false},
        {"utf16be", PAGE_UTF16BE, false},
        {"utf32", PAGE_UTF32LE, false},
        {"utf32le", PAGE_UTF32LE, false},
        {"utf32be", PAGE_UTF32BE, false},
        {"gbk", 936, false},
        {"gb18030", 54936, false},
        {"big5", 950, false},
        {"windows31j", 932, false},
        {"eucjp", 20932, false},
        {"uhc", 949, false},
        {"koi8r", 20866, false},
        {"koi8u", 21866, false},
        {"macintosh", 10000, false},
        {"tis620", 874, false},
        {"latin1", 28591, false},
        {"latin2", 28592, false},
        {"latin9", 28605, false},
        {"iso8859", 28590, true},
        {"windows", 0, true},
        {"cp", 0, true},
        {"ibm", 0, true},
    };
    char plain[16] = {};
    for (size_t size = 0; *encoding; encoding++) {
        if (size + 1 == sizeof plain) return 0;
        if (strchr("-_ ", *encoding)) continue;
        plain[size++] = (char)(*encoding >= 'A' && *encoding <= 'Z' ? *encoding + 32 : *encoding);
    }
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        if (strncmp(plain, pages[i].name, strlen(pages[i].name)) != 0) continue;
        const char *rest = plain + strlen(pages[i].name);
        if (!pages[i].numbered && !*rest) return pages[i].page;
        if (!pages[i].numbered || !*rest || rest[strspn(rest, "0123456789")]) continue;
        const UINT page = pages[i].page + (UINT)strtoul(rest, nullptr, 10);
        // The lowest numbers stand for this machine's settings. A page that refuses the flag cannot
        // report bad bytes.
        const bool is_strict = MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, "a", 1, nullptr, 0);
        return page > CP_THREAD_ACP && is_strict ? page : 0;
    }
    return 0;
}

static size_t unit_size_of(UINT page) {
    if (page == PAGE_UTF32LE || page == PAGE_UTF32BE) return 4;
    return page == PAGE_UTF16LE || page == PAGE_UTF16BE ? 2 : 1;
}

static uint32_t unit_at(const uint8_t *bytes, UINT page) {
    const size_t size = unit_size_of(page);
    const bool is_big_endian = page == PAGE_UTF16BE || page == PAGE_UTF32BE;
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++) unit = (unit << 8) | bytes[is_big_endian ? i : size - 1 - i];
    return unit;
}

// Gives how many of `wide` it filled, which is at most `size`; 0 if the bytes are not valid.
static size_t widen_line(const uint8_t *bytes, size_t size, UINT page, wchar_t *wide) {
    const size_t step = unit_size_of(page);
    if (step == 1) {
        return (size_t)MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)bytes,
                                           (int)size, wide, (int)size);
    }
    if (size % step) return 0;
    size_t count = 0;
    for (size_t i = 0; i < size; i += step) {
        const uint32_t unit = unit_at(bytes + i, page);
        if (step == 4 && (unit > 0x10FFFF || (unit >= 0xD800 && unit < 0xE000))) return 0;
        if (unit > 0xFFFF) wide[count++] = (wchar_t)(0xD800 + ((unit - 0x10000) >> 10));
        wide[count++] = (wchar_t)(unit > 0xFFFF ? 0xDC00 + (unit & 0x3FF) : unit);
    }
    return count;
}

// With its line break, which is never part of a longer character in any of these pages.
static size_t first_line_size(const uint8_t *bytes, size_t size, UINT page) {
    const size_t step = unit_size_of(page);
    for (size_t end = step; end <= size; end += step) {
        const uint32_t unit = unit_at(bytes + end - step, page);
        if (unit == '\n' || unit == '\r') return end;
    }
    return size;
}

// Line by line, because Windows does not say where a conversion failed.
svs_status svs__convert_to_utf8(svs_span bytes, const char *encoding, svs_buffer *out,
                                svs_error *error) {
    const UINT page = code_page_named(encoding);
    if (!page) {
        return svs_fail(error, SVS_UNSUPPORTED, "the encoding \"%s\" is not known", encoding);
    }
    byte_writer writer = svs__writer(out);
    LIST_OF(wchar_t) wide = {};
    bool valid = true;
    for (size_t done = 0; valid && !writer.failed && done < bytes.size;) {
        const uint8_t *line = (const uint8_t *)bytes.data + done;
        const size_t size = first_line_size(line, bytes.size - done, page);
        writer.failed = size > INT_MAX || !LIST_RESERVE(&out->allocator, &wide, size);
        if (writer.failed) break;
        const size_t count = widen_line(line, size, page, wide.items);
        valid = count && svs__write_wide(&writer, wide.items, count);
        done += size;
    }
    svs__release(&out->allocator, wide.items);
    TRY(svs__writer_finish(&writer, error));
    return valid ? SVS_OK : svs_fail(error, SVS_SYNTAX, "is not valid %s", encoding);
}
#endif
