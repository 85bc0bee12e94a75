#include "idemsim/live/service/http.hpp"

#include <sstream>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>

#include "idemsim/live/service/resp.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kHttpHeaderMax = 64 << 10;

template <bool IsRequest>
std::string serialize(http::message<IsRequest, http::string_body> wire,
                      const HttpMessage& message) {
  for (const auto& [name, value] : message.headers) wire.set(name, value);
  wire.body() = message.body;
  wire.keep_alive(message.keep_alive);
  wire.prepare_payload();
  return (std::ostringstream() << wire).str();
}

template <bool IsRequest>
HttpMessage plain(http::message<IsRequest, http::string_body> wire) {
  HttpMessage message{.body = std::move(wire.body()), .keep_alive = wire.keep_alive()};
  for (const auto& field : wire) message.headers.emplace_back(field.name_string(), field.value());
  if constexpr (IsRequest) {
    message.method = wire.method_string();
    message.target = wire.target();
  } else {
    message.status = wire.result_int();
  }
  return message;
}

template <bool IsRequest>
std::optional<HttpMessage> parse(std::optional<http::parser<IsRequest, http::string_body>>& parser,
                                 std::string& buffer, bool ended) {
  if (!parser) {
    parser.emplace();
    parser->header_limit(kHttpHeaderMax);
    parser->body_limit(kWireMessageMax);
  }
  boost::beast::error_code error;
  std::size_t used = 0;
  while (!error && used < buffer.size() && !parser->is_done()) {
    used += parser->put(boost::asio::buffer(buffer) + used, error);
  }
  buffer.erase(0, used);
  if (error && error != http::error::need_more) {
    throw InputError(fmt::format("an HTTP message is not valid: {}", error.message()));
  }
  if (ended && parser->is_header_done() && parser->need_eof()) parser->put_eof(error);
  if (!parser->is_done()) return std::nullopt;
  HttpMessage message = plain(parser->release());
  parser.reset();
  return message;
}

}  // namespace

std::string_view HttpMessage::header(std::string_view name) const {
  for (const auto& [candidate, value] : headers) {
    if (boost::beast::iequals(candidate, name)) return value;
  }
  return {};
}

std::string encode(const HttpMessage& message) {
  if (message.method.empty()) {
    http::response<http::string_body> response;
    response.result(message.status);
    return serialize(std::move(response), message);
  }
  http::request<http::string_body> request;
  request.method_string(message.method);
  request.target(message.target);
  return serialize(std::move(request), message);
}

struct HttpReader::Parsers {
  std::optional<http::request_parser<http::string_body>> request;
  std::optional<http::response_parser<http::string_body>> response;
};

HttpReader::HttpReader(Of kind) : kind_(kind), parsers_(std::make_unique<Parsers>()) {}
HttpReader::HttpReader(HttpReader&&) noexcept = default;
HttpReader::~HttpReader() = default;

void HttpReader::feed(std::string_view bytes) {
  buffer_ += bytes;
  ended_ = bytes.empty();
}

std::optional<HttpMessage> HttpReader::next() {
  if (kind_ == Of::kRequests) return parse(parsers_->request, buffer_, ended_);
  while (true) {
    std::optional<HttpMessage> response = parse(parsers_->response, buffer_, ended_);
    if (!response || response->status >= 200) return response;  // The others are provisional.
  }
}

}  // namespace idemsim::live
