#include "base/windows.h"

#include "base/system.h"

#ifdef _WIN32
#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

#include <wchar.h>

static bool fail_with(DWORD code) {
    SetLastError(code);
    return false;
}

// ---- Paths --------------------------------------------------------------------------------------

static bool append_utf8(wide_path *path, const char *text) {
    const size_t room = COUNT_OF(path->text) - path->size;
    if (room < 2) return fail_with(ERROR_FILENAME_EXCED_RANGE);
    const int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1,
                                         path->text + path->size, (int)room);
    if (size) path->size += (size_t)size - 1;
    if (size || GetLastError() != ERROR_INSUFFICIENT_BUFFER) return size;
    return fail_with(ERROR_FILENAME_EXCED_RANGE);
}

bool svs__wide_path(const char *text, wide_path *path) {
    path->size = 0;
    if (!append_utf8(path, text)) return false;
    // The prefix turns off the handling of `/`, `.` and `..`, so they are resolved first.
    wchar_t full[COUNT_OF(path->text) - sizeof "\\\\?\\UNC"];
    const DWORD size = GetFullPathNameW(path->text, COUNT_OF(full), full, nullptr);
    if (size == 0) return false;
    if (size >= COUNT_OF(full)) return fail_with(ERROR_FILENAME_EXCED_RANGE);

    const bool has_prefix = wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0;
    const bool is_share = !has_prefix && full[0] == '\\';
    wcscpy(path->text, is_share ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(path->text, full + (has_prefix ? 4 : is_share));
    path->size = wcslen(path->text);
    return true;
}

bool svs__wide_append(wide_path *path, const char *name) {
    if (strpbrk(name, "\\/:")) return fail_with(ERROR_INVALID_NAME);
    return (path->text[path->size - 1] == '\\' || append_utf8(path, "\\")) &&
           append_utf8(path, name);
}

bool svs__write_wide(byte_writer *writer, const wchar_t *text, size_t size) {
    if (size > INT_MAX / 3) writer->failed = true;
    char *room = size && !writer->failed ? svs__write_room(writer, 3 * size) : nullptr;
    if (!room) return true; // The writer remembers a lack of memory.
    const int written = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, text, (int)size, room,
                                            (int)(3 * size), nullptr, nullptr);
    writer->buffer->size += (size_t)written;
    return written;
}

// ---- Files --------------------------------------------------------------------------------------

bool svs__each_windows_file(const wide_path *folder, bool (*visit)(void *context, const char *name),
                            void *context) {
    wide_path pattern = *folder;
    if (!svs__wide_append(&pattern, "*")) return false;
    WIN32_FIND_DATAW found;
    const HANDLE search =
        FindFirstFileExW(pattern.text, FindExInfoBasic, &found, FindExSearchNameMatch, nullptr, 0);
    // An empty root folder has not even a `.` to find.
    if (search == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_FILE_NOT_FOUND;
    bool wanted = true;
    do {
        char name[3 * COUNT_OF(found.cFileName)];
        // A name that UTF-8 cannot hold is none of ours.
        if (!(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) &&
            WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, found.cFileName, -1, name,
                                sizeof name, nullptr, nullptr)) {
            wanted = visit(context, name);
        }
    } while (wanted && FindNextFileW(search, &found));
    const DWORD code = GetLastError();
    FindClose(search);
    return !wanted || code == ERROR_NO_MORE_FILES || fail_with(code);
}

bool svs__windows_facts(HANDLE file, windows_facts *facts) {
    *facts = (windows_facts){};
    if (GetFileType(file) != FILE_TYPE_DISK) return true;
    BY_HANDLE_FILE_INFORMATION about;
    FILE_BASIC_INFO times;
    if (!GetFileInformationByHandle(file, &about) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times)) {
        return false;
    }
    // Backup tools set the time of writing back, and FAT keeps no time of change.
    const int64_t parts[] = {about.nFileIndexHigh,         about.nFileIndexLow,
                             about.nFileSizeHigh,          about.nFileSizeLow,
                             times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart};
    facts->is_file = !(about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
    facts->size = ((uint64_t)about.nFileSizeHigh << 32) | about.nFileSizeLow;
    facts->token = svs__hash(parts, sizeof parts, 0);
    return true;
}

int64_t svs__file_time_now(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return ((int64_t)now.dwHighDateTime << 32) | now.dwLowDateTime;
}

// ---- Held files ---------------------------------------------------------------------------------

static bool is_held(DWORD code) {
    return code == ERROR_SHARING_VIOLATION || code == ERROR_LOCK_VIOLATION ||
           code == ERROR_USER_MAPPED_FILE || code == ERROR_DELETE_PENDING;
}

// "Access denied" is also what Windows says of a file that is open while it is replaced, and of one
// that was deleted and is still open. Only a file's attributes can rule that out.
static DWORD refined_denial(const wide_path *path) {
    const DWORD attributes = GetFileAttributesW(path->text);
    if (attributes == INVALID_FILE_ATTRIBUTES) return ERROR_ACCESS_DENIED;
    if (attributes & FILE_ATTRIBUTE_DIRECTORY) return ERROR_DIRECTORY_NOT_SUPPORTED;
    return attributes & FILE_ATTRIBUTE_READONLY ? ERROR_FILE_READ_ONLY : ERROR_ACCESS_DENIED;
}

bool svs__wait_if_held(held_wait *wait, const wide_path *path) {
    constexpr int64_t second = 1'000'000'000;
    DWORD code = GetLastError();
    if (code == ERROR_ACCESS_DENIED && path) code = refined_denial(path);
    if (code != ERROR_ACCESS_DENIED && !is_held(code)) return fail_with(code);

    const int64_t now = svs__steady_clock();
    const int64_t gave_up = wait->gave_up_at ? *wait->gave_up_at : 0;
    const bool waited_just_now = gave_up && now - gave_up < second;
    if (!wait->deadline) wait->deadline = now + (waited_just_now ? second / 20 : 2 * second);
    if (now >= wait->deadline) {
        if (wait->gave_up_at && !waited_just_now) *wait->gave_up_at = now;
        return fail_with(code);
    }
    wait->pause = (uint32_t)svs__min((2 * wait->pause) + 1, 50);
    svs__sleep(wait->pause);
    return true;
}

HANDLE svs__open_patiently(const wide_path *path, DWORD access, DWORD sharing, DWORD disposition,
                           _Atomic int64_t *gave_up_at) {
    const DWORD flags = disposition == OPEN_EXISTING ? FILE_FLAG_BACKUP_SEMANTICS : 0;
    held_wait wait = {.gave_up_at = gave_up_at};
    HANDLE file;
    do file = CreateFileW(path->text, access, sharing, nullptr, disposition, flags, nullptr);
    while (file == INVALID_HANDLE_VALUE && svs__wait_if_held(&wait, path));
    return file;
}

// ---- Errors -------------------------------------------------------------------------------------

bool svs__is_not_found(void) {
    return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
}

static const char *known_cause(DWORD code, svs_status *status) {
    *status = is_held(code) ? SVS_BUSY : SVS_UNREACHABLE;
    if (is_held(code)) {
        return "another program, such as a virus scanner or a cloud client, is holding it. Try "
               "again in a moment";
    }
    switch (code) {
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_DISK_QUOTA_EXCEEDED:
    case ERROR_NOT_ENOUGH_QUOTA:
    case ERROR_FILE_TOO_LARGE:
        *status = SVS_DISK_FULL;
        return "there is no room. Make room on the disk and try again";
    case ERROR_FILENAME_EXCED_RANGE: *status = SVS_TOO_LARGE; return "the path is too long";
    case ERROR_NO_UNICODE_TRANSLATION: *status = SVS_MISUSE; return "the path is not UTF-8";
    case ERROR_INVALID_NAME: return "Windows allows none of \\ / : * ? \" < > | in a name";
    case ERROR_NOT_READY:
    case ERROR_BAD_DEV_TYPE:
    case ERROR_PATH_NOT_FOUND: return "its folder or its drive is not there";
    case ERROR_DIRECTORY_NOT_SUPPORTED: return "this is a folder, not a file";
    case ERROR_FILE_READ_ONLY: return "it is marked read-only. Clear that in its properties";
    case ERROR_ACCESS_DENIED:
        return "access is denied. Check the folder's permissions, and that Windows Security's "
               "controlled folder access allows the game";
    default: return nullptr;
    }
}

svs_status svs__windows_failure(const char *action, svs_error *error) {
    const DWORD code = GetLastError();
    svs_status status;
    const char *cause = known_cause(code, &status);
    if (cause) return svs_fail(error, status, "cannot %s: %s", action, cause);

    wchar_t wide[256];
    char text[3 * COUNT_OF(wide)];
    const DWORD size = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                          FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                      nullptr, code, 0, wide, COUNT_OF(wide), nullptr);
    const int used =
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)size, text, sizeof text, nullptr, nullptr);
    return svs_fail(error, status, "cannot %s: %.*s(Windows error %lu)", action, used, text, code);
}
#endif
