// Objects to and from bytes, JSON and protobuf.
#ifndef SAVESTONE_CPP_VALUES_HPP
#define SAVESTONE_CPP_VALUES_HPP

#include <savestone/bytes.h>
#include <savestone/cpp/containers.hpp>
#include <savestone/cpp/result.hpp>
#include <savestone/protobuf.h>

#include <string_view>

namespace svs {

/// Bytes that the library made. Passing one to a call again reuses its memory.
class buffer {
public:
    buffer() = default;
    buffer(buffer &&other) noexcept : bytes(std::exchange(other.bytes, {})) {}
    buffer &operator=(buffer &&other) noexcept {
        std::swap(bytes, other.bytes);
        return *this;
    }
    ~buffer() { svs_buffer_free(&bytes); }

    const char *data() const { return bytes.data ? bytes.data : ""; }
    size_t size() const { return bytes.size; }
    operator std::string_view() const { return {data(), size()}; }
    svs_buffer *handle() { return &bytes; }

private:
    svs_buffer bytes{};
};

namespace detail {

inline svs_span span_of(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

/// A new `T` that a C function fills, given the arguments that come before the value.
template <class T, class Function, class... Arguments>
result<T> make(Function function, Arguments... arguments) {
    result<T> made;
    if (auto done = call(function, arguments..., as(*made), nullptr); !done) {
        made = std::unexpected(std::move(done.error()));
    }
    return made;
}

} // namespace detail

template <class T> result<> to_bytes(const T &object, buffer &out, int32_t compression = 0) {
    svs_bytes_options options{};
    options.compression = compression;
    return detail::call(svs_to_bytes, as(object), &options, out.handle());
}

template <class T> result<buffer> to_bytes(const T &object, int32_t compression = 0) {
    buffer out;
    return to_bytes(object, out, compression).transform([&] { return std::move(out); });
}

template <class T> result<T> from_bytes(std::string_view bytes) {
    return detail::make<T>(svs_from_bytes, detail::span_of(bytes));
}

template <class T> result<std::string> to_json(const T &object, uint32_t indent = 0) {
    svs_json_options options{};
    options.indent = indent;
    buffer out;
    return detail::call(svs_json_write, as(object), &options, out.handle()).transform([&] {
        return std::string(out);
    });
}

template <class T> result<T> from_json(std::string_view json) {
    return detail::make<T>(svs_json_read, detail::span_of(json));
}

/// Reads a message by the `.number` of each field.
template <class T> result<T> from_protobuf(std::string_view bytes) {
    const auto read = [&](svs_value out, const svs_read_options *options, svs_error *failure) {
        return svs_protobuf_read(detail::span_of(bytes), out, nullptr, options, failure);
    };
    return detail::make<T>(read);
}

/// Whether two objects would be saved the same.
template <class T> bool equal(const T &a, const T &b) { return svs_equal(as(a), as(b)); }

} // namespace svs

#endif
