# `make package`: an archive and a Debian package of what `cmake --install` installs.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The savestone authors")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pkg-config, libxxhash-dev, libzstd-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libsodium-dev, libzip-dev, libexpat1-dev, libcurl4-openssl-dev")
include(CPack)
