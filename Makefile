# Short names for the CMake presets and scripts. Each target installs the Debian packages it lacks.

BUILD_PACKAGES := ninja-build pkg-config libxxhash-dev libzstd-dev libsodium-dev libzip-dev \
                  libexpat1-dev libcurl4-openssl-dev libsqlite3-dev
TEST_PACKAGES := libcmocka-dev libprotobuf-dev locales protobuf-compiler strace

.PHONY: all demo test bench torture coverage fuzz package format needs test-needs clean

all: needs
	cmake --preset release
	cmake --build --preset release

demo: all
	examples/rpg/demo

test: test-needs
	cmake --preset test
	cmake --build --preset test
	ctest --preset test

bench: needs
	bench/run $(ONLY)

torture coverage fuzz: test-needs
	scripts/$@

package: all
	@scripts/need dpkg-dev file
	cpack --config build/CPackConfig.cmake -B build/package
	scripts/amalgamate build/package

format:
	scripts/format

needs:
	@scripts/need $(BUILD_PACKAGES)

test-needs:
	@scripts/need $(BUILD_PACKAGES) $(TEST_PACKAGES)

clean:
	rm -rf build
