// What Windows gives besides files: random bytes and the place for saves.
#include "storage/files.h"

#ifdef _WIN32
#include "base/error.h"
#include "base/windows.h"

#include <bcrypt.h>
#include <shlobj.h>

svs_status svs__random(void *bytes, size_t size, svs_error *error) {
    const NTSTATUS result =
        BCryptGenRandom(nullptr, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
    if (BCRYPT_SUCCESS(result)) return SVS_OK;
    return svs_fail(error, SVS_UNREACHABLE, "the system gave no random bytes (status 0x%lX)",
                    (unsigned long)result);
}

svs_status svs_save_folder(const char *game, svs_buffer *path, svs_error *error) {
    if (!game || !game[0]) return svs_fail(error, SVS_MISUSE, "the game needs a name");
    // Unlike the variable APPDATA, this is right whatever environment a launcher passes on.
    wchar_t *roaming = nullptr;
    byte_writer writer = svs__writer(path);
    const bool found = SHGetKnownFolderPath(&FOLDERID_RoamingAppData, KF_FLAG_DONT_VERIFY, nullptr,
                                            &roaming) == S_OK &&
                       svs__write_wide(&writer, roaming, wcslen(roaming));
    CoTaskMemFree(roaming);
    if (!found) {
        return svs_fail(error, SVS_UNREACHABLE,
                        "this user has no AppData, so there is no usual place for saves; name a "
                        "folder");
    }
    svs__write_byte(&writer, '\\');
    svs__write_file_name(&writer, game, false);
    return svs__writer_finish(&writer, error);
}
#endif
