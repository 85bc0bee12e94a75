#include <gmock/gmock.h>

#include "idemsim/live/service/gateway_api.hpp"
#include "idemsim/live/service/redis_dialogue.hpp"
#include "idemsim/live/service/request_template.hpp"
#include "idemsim/live/service/response_reader.hpp"
#include "idemsim/live/service/wake_schedule.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

Request request_with_key(std::string key) {
  return {.key = std::move(key), .user = "user-1", .amount = 100, .operation_name = "order-12"};
}

TEST(RequestTemplate, FillsTheDefaults) {
  const HttpMessage http = to_http(request_with_key("order-12"), {}, RunTag(7));
  EXPECT_EQ(http.method + " " + http.target, "POST /pay");
  EXPECT_EQ(http.header("Idempotency-Key"), "order-12-r7");
  EXPECT_EQ(http.body, R"({"operation":"order-12-r7","user":"user-1","amount":100})");
}

TEST(RequestTemplate, KeepsTextAsText) {
  const ServiceOptions options{
      .path = "/pay?token={key}", .headers = {{"Id", "{uuid}"}}, .body = R"({"a":"{key}","b":{}})"};
  const HttpMessage http = to_http(request_with_key("a\"& {user}"), options, {});
  EXPECT_EQ(http.target, "/pay?token=a%22%26%20%7Buser%7D");
  EXPECT_EQ(http.body, R"({"a":"a\"& {user}","b":{}})");
  EXPECT_THAT(std::string(http.header("Id")), testing::MatchesRegex(".{8}-.{4}-4.{3}-[89ab].{16}"));
  EXPECT_THROW(to_http(request_with_key("a\r\nHost: b"), {}, {}), InputError);
}

TEST(RequestTemplate, RefusesMistakes) {
  for (const ServiceOptions& options :
       {ServiceOptions{.method = "PO ST"}, ServiceOptions{.path = "pay"},
        ServiceOptions{.headers = {{"A:", "b"}}}, ServiceOptions{.body = "{operaton}"}}) {
    EXPECT_THROW(to_http(request_with_key("k"), options, {}), InputError);
  }
}

TEST(ResponseReader, PrefersACodeToItsClass) {
  const ServiceOptions options{.duplicate = {"409", "208"}};
  EXPECT_EQ(classify(201, options), Status::kDone);
  EXPECT_EQ(classify(208, options), Status::kDuplicate);
  EXPECT_EQ(classify(409, options), Status::kDuplicate);
  EXPECT_EQ(classify(409, {}), Status::kRetryable);
  EXPECT_EQ(classify(503, options), Status::kRetryable);
  EXPECT_EQ(classify(422, options), Status::kFailed);
  EXPECT_THROW(classify(200, {.done = {"ok"}}), InputError);
}

TEST(ResponseReader, ComparesJsonByItsMeaning) {
  const ServiceOptions options{.ignore = {"at"}};
  const auto body_of = [&](unsigned status, std::string body) {
    return to_response({.status = status, .body = std::move(body)}, options).body;
  };
  EXPECT_EQ(body_of(200, R"({ "z": {"at": {"s": 1}, "y": 2}, "at": 3, "a": [1] })"),
            R"({"a":[1],"z":{"y":2}})");
  EXPECT_EQ(body_of(402, "no {"), "402 no {");
  EXPECT_THROW(body_of(200, std::string(100'000, '[')), InputError);
}

TEST(GatewayApi, FindsTheOperation) {
  const auto read = [](std::string body) {
    return read_gateway_request({.method = "POST", .target = "/charges", .body = std::move(body)},
                                RunTag(7));
  };
  const auto shared = read(R"({"key":"order-1-r7","operation":"order-2-r7"})");
  ASSERT_TRUE(shared);
  EXPECT_EQ(shared->about.operation, OperationId{1});
  EXPECT_FALSE(shared->about.from_earlier_run);
  EXPECT_TRUE(read("order-1-r70")->about.from_earlier_run);
  EXPECT_FALSE(read("{}"));
}

TEST(SessionSetup, RestoresTheProtocolAndWhatIsStillSubscribed) {
  SessionSetup setup;
  for (const RedisCommand& command : std::vector<RedisCommand>{
           {"subscribe", "a", "b"}, {"HELLO", "3"}, {"GET", "x"}, {"UNSUBSCRIBE", "a"}}) {
    setup.note(command);
  }
  EXPECT_EQ(setup.commands(), (std::vector<RedisCommand>{{"HELLO", "3"}, {"SUBSCRIBE", "b"}}));
}

TEST(WakeSchedule, BatchesIdleTicksButNotPastALease) {
  WakeSchedule schedule;
  std::vector<Time> wakes;
  for (Time now{}; now < Time{1h}; schedule.woke()) {
    now = wakes.emplace_back(schedule.next({.now = now,
                                            .first_timer = now + 100ms,
                                            .next_expiry = now <= Time{30s} ? Time{30s} : kNever,
                                            .run_ends = Time{1h}}));
  }
  EXPECT_LT(wakes.size(), 12);
  EXPECT_EQ(wakes.front(), Time{100ms});
  EXPECT_THAT(wakes, testing::Contains(Time{29'900ms}));
}

}  // namespace
}  // namespace idemsim::live
