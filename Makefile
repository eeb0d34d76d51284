# Short names for the CMake presets and scripts. Each target installs the Debian packages it lacks.

BUILD_PACKAGES := ninja-build pkg-config libxxhash-dev libzstd-dev libsodium-dev libzip-dev \
                  libexpat1-dev libcurl4-openssl-dev libsqlite3-dev
TEST_PACKAGES := libcmocka-dev locales protobuf-compiler strace

.PHONY: all demo test bench torture coverage fuzz format packages test-packages clean

all: packages
	cmake --preset release
	cmake --build --preset release

demo: all
	examples/rpg/demo

test: test-packages
	cmake --preset test
	cmake --build --preset test
	ctest --preset test

bench: packages
	bench/run $(ONLY)

torture coverage fuzz: test-packages
	scripts/$@

format:
	scripts/format

packages:
	@scripts/need $(BUILD_PACKAGES)

test-packages:
	@scripts/need $(BUILD_PACKAGES) $(TEST_PACKAGES)

clean:
	rm -rf build
