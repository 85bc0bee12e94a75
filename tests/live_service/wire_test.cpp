#include <array>

#include <gmock/gmock.h>

#include "idemsim/live/service/http.hpp"
#include "idemsim/live/service/resp.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using redis::Reply;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Reader>
auto read_bytewise(Reader reader, std::string_view bytes) {
  std::vector<typename decltype(reader.next())::value_type> messages;
  for (std::size_t at = 0; at <= bytes.size(); ++at) {
    reader.feed(bytes.substr(at, 1));
    while (auto message = reader.next()) messages.push_back(*message);
  }
  return messages;
}

TEST(Resp, ReadsCommandsInAnyPieces) {
  EXPECT_EQ(
      read_bytewise(CommandReader(),
                    "*1\r\n$4\r\nPING\r\n*0\r\n*3\r\n$3\r\nSET\r\n$0\r\n\r\n$2\r\n\r\n\r\n*1"),
      (std::vector<RedisCommand>{{"PING"}, {"SET", "", "\r\n"}}));
}

TEST(Resp, RefusesWhatIsNoCommand) {
  for (const char* bytes : {"GET / HTTP/1.1\r\n", "*-1\r\n", "*1\r\n:1\r\n", "*1\r\n$1\r\nab\r\n",
                            "*\r\n", "*11111111111111111111111111111111111111"}) {
    EXPECT_THAT([&] { read_bytewise(CommandReader(), bytes); },
                ThrowsMessage<InputError>(HasSubstr("is not a Redis command")))
        << bytes;
  }
}

TEST(Resp, RefusesALongCommandBeforeItArrives) {
  const std::string half(kWireMessageMax / 2, 'x');
  const std::string length = "$" + std::to_string(half.size()) + "\r\n";
  const std::string two_halves = "*2\r\n" + length + half + "\r\n" + length;
  for (const std::string& bytes :
       {std::string("*2000000000\r\n"), std::string("*1\r\n$9000000\r\n"), two_halves}) {
    CommandReader reader;
    reader.feed(bytes);
    EXPECT_THAT([&] { reader.next(); }, ThrowsMessage<InputError>(HasSubstr("longer than 8 MiB")));
  }
}

TEST(Resp, WritesBothProtocols) {
  using enum Reply::Type;
  const std::array pair{Reply::of(kBulk, "a"), Reply::of(7)};
  const std::tuple<Reply, const char*, const char*> cases[] = {
      {Reply(), "$-1\r\n", "_\r\n"},
      {Reply::of(kNilArray), "*-1\r\n", "_\r\n"},
      {Reply::of(kStatus, "OK"), "+OK\r\n", "+OK\r\n"},
      {Reply::of(kError, "ERR a\r\nb"), "-ERR a  b\r\n", "-ERR a  b\r\n"},
      {Reply::of(kReal, "1.5"), "$3\r\n1.5\r\n", ",1.5\r\n"},
      {Reply::of(kArray, pair), "*2\r\n$1\r\na\r\n:7\r\n", "*2\r\n$1\r\na\r\n:7\r\n"},
      {Reply::of(kMap, pair), "*2\r\n$1\r\na\r\n:7\r\n", "%1\r\n$1\r\na\r\n:7\r\n"},
      {Reply::of(kSet, pair), "*2\r\n$1\r\na\r\n:7\r\n", "~2\r\n$1\r\na\r\n:7\r\n"},
      {Reply::of(kPush, pair), "*2\r\n$1\r\na\r\n:7\r\n", ">2\r\n$1\r\na\r\n:7\r\n"},
      {Reply::of(kSeveral, pair), "$1\r\na\r\n:7\r\n", "$1\r\na\r\n:7\r\n"},
  };
  for (const auto& [reply, old, modern] : cases) {
    EXPECT_EQ(encode(reply, 2), old);
    EXPECT_EQ(encode(reply, 3), modern);
  }
}

TEST(Http, ReadsWhatItWrites) {
  const std::string bytes = encode(
      {.method = "PUT", .target = "/pay?a=1", .headers = {{"Idempotency-Key", "k"}}, .body = "{}"});
  const auto requests = read_bytewise(HttpReader(HttpReader::Of::kRequests), bytes + bytes);
  ASSERT_EQ(requests.size(), 2);
  EXPECT_EQ(requests[1].method, "PUT");
  EXPECT_EQ(requests[1].target, "/pay?a=1");
  EXPECT_EQ(requests[1].header("idempotency-key"), "k");
  EXPECT_EQ(requests[1].body, "{}");
}

TEST(Http, ReadsEachKindOfBody) {
  for (const char* bytes :
       {"HTTP/1.1 201 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n",
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 X\r\nContent-Length: 2\r\n\r\nab",
        "HTTP/1.0 201 X\r\n\r\nab"}) {
    const auto responses = read_bytewise(HttpReader(HttpReader::Of::kResponses), bytes);
    ASSERT_EQ(responses.size(), 1) << bytes;
    EXPECT_EQ(responses[0].status, 201);
    EXPECT_EQ(responses[0].body, "ab");
  }
}

TEST(Http, RefusesNonsenseAndLongBodies) {
  for (const char* bytes :
       {"-ERR what\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9000000\r\n\r\n"}) {
    EXPECT_THROW(read_bytewise(HttpReader(HttpReader::Of::kResponses), bytes), InputError) << bytes;
  }
}

}  // namespace
}  // namespace idemsim::live
