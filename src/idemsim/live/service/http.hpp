// HTTP/1.1 messages to and from bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace idemsim::live {

struct HttpMessage {
  std::string method;  // Empty in a response.
  std::string target;
  unsigned status = 0;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  bool keep_alive = true;

  // Empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const;
};

// Adds Content-Length and Connection.
std::string encode(const HttpMessage& message);

class HttpReader {
 public:
  enum class Of : std::uint8_t { kRequests, kResponses };

  explicit HttpReader(Of kind);
  HttpReader(HttpReader&&) noexcept;
  ~HttpReader();

  // No bytes means that the stream has ended.
  void feed(std::string_view bytes);
  // The next message that has arrived whole. Throws InputError for what is not HTTP, or has a body
  // longer than kWireMessageMax.
  std::optional<HttpMessage> next();

 private:
  struct Parsers;

  Of kind_;
  std::unique_ptr<Parsers> parsers_;
  std::string buffer_;
  bool ended_ = false;
};

}  // namespace idemsim::live
