// Errors as values, and ownership of the C API's handles.
#ifndef SAVESTONE_CPP_RESULT_HPP
#define SAVESTONE_CPP_RESULT_HPP

#include <savestone/base.h>

#include <exception>
#include <expected>
#include <memory>
#include <string>
#include <type_traits>

namespace svs {

struct error {
    svs_status status = SVS_OK;
    std::string message; ///< The place and the cause, ready to show.
    std::string path;    ///< The value at fault, if there is one.

    error(svs_status code, std::string text) : status(code), message(std::move(text)) {}
    explicit error(const svs_error &e) : status(e.status), message(e.message), path(e.path) {}
};

template <class T = void> using result = std::expected<T, error>;

/// A zero-terminated string that lasts for one call.
class text {
public:
    text(const char *string) : pointer(string) {}
    text(const std::string &string) : pointer(string.c_str()) {}
    operator const char *() const { return pointer; }

private:
    const char *pointer;
};

namespace detail {

/// Calls a C function, adding the svs_error that it takes last.
template <class Function, class... Arguments> auto call(Function function, Arguments... arguments) {
    svs_error failure;
    const auto got = function(arguments..., &failure);
    if constexpr (std::is_pointer_v<decltype(got)>) {
        using pointer = std::remove_const_t<decltype(got)>;
        return got ? result<pointer>(got) : std::unexpected(error(failure));
    } else {
        return got == SVS_OK ? result<>() : std::unexpected(error(failure));
    }
}

/// Runs a game's callback, which returns nothing or a result, where C has called us. An exception
/// must not unwind through C, so it becomes a failure with the status `thrown`.
template <class Work> svs_status guard(svs_status thrown, svs_error *failure, Work work) noexcept {
#ifdef __cpp_exceptions
    try {
#endif
        const result<> done = work();
        if (done) return SVS_OK;
        return svs_fail(failure, done.error().status, "%s", done.error().message.c_str());
#ifdef __cpp_exceptions
    } catch (const std::bad_expected_access<error> &caught) {
        return svs_fail(failure, caught.error().status, "%s", caught.error().message.c_str());
    } catch (const std::exception &caught) {
        return svs_fail(failure, thrown, "%s", caught.what());
    } catch (...) {
        return svs_fail(failure, thrown, "an exception was thrown");
    }
#else
    static_cast<void>(thrown);
#endif
}

template <auto release> struct releaser {
    void operator()(auto *handle) const { static_cast<void>(release(handle)); }
};

template <class T, auto release> using owner = std::unique_ptr<T, releaser<release>>;

} // namespace detail
} // namespace svs

#endif
