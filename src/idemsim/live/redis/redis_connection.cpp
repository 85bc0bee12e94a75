#include "idemsim/live/redis/redis_connection.hpp"

#include <new>

#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <sys/time.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using redis::Reply;

Reply copy_reply(const redisReply& reply, Arena& arena) {
  const auto text = [&](Reply::Type type) {
    return Reply::of(type, arena.copy({reply.str, reply.len}));
  };
  switch (reply.type) {
    case REDIS_REPLY_STATUS:
      return text(Reply::Type::kStatus);
    case REDIS_REPLY_ERROR:
      return text(Reply::Type::kError);
    case REDIS_REPLY_STRING:
      return text(Reply::Type::kBulk);
    case REDIS_REPLY_INTEGER:
      return Reply::of(reply.integer);
    case REDIS_REPLY_ARRAY: {
      const std::span<Reply> items = arena.make_array<Reply>(reply.elements);
      for (std::size_t i = 0; i < items.size(); ++i)
        items[i] = copy_reply(*reply.element[i], arena);
      return Reply::of(Reply::Type::kArray, items);
    }
    default:
      return {};
  }
}

}  // namespace

RedisConnection::RedisConnection(const std::filesystem::path& socket, Arena& arena)
    : context_(redisConnectUnix(socket.c_str()), redisFree), arena_(&arena) {
  if (!context_) throw std::bad_alloc();
  check(context_->err == 0);
  check(redisSetTimeout(context_.get(), {.tv_sec = 60}) == REDIS_OK);
}

void RedisConnection::check(bool succeeded) const {
  if (!succeeded) {
    throw InputError(fmt::format("the private redis-server failed: {}", context_->errstr));
  }
}

void RedisConnection::send(redis::Arguments command) {
  std::vector<const char*> words;
  std::vector<std::size_t> sizes;
  for (const std::string_view word : command) {
    words.push_back(word.empty() ? "" : word.data());
    sizes.push_back(word.size());
  }
  check(redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), words.data(),
                               sizes.data()) == REDIS_OK);
}

Reply RedisConnection::receive() {
  void* received = nullptr;
  check(redisGetReply(context_.get(), &received) == REDIS_OK);
  const std::unique_ptr<void, void (*)(void*)> owner(received, freeReplyObject);
  return copy_reply(*static_cast<redisReply*>(received), *arena_);
}

Reply RedisConnection::ask(Words command) {
  send(command);
  const Reply reply = receive();
  if (reply.error()) {
    throw InputError(fmt::format("the private redis-server answered {} with {}",
                                 fmt::join(command, " "), reply.view()));
  }
  return reply;
}

std::vector<Reply> RedisConnection::drain() {
  send({"PING"});
  std::vector<Reply> replies;
  while (true) {
    const Reply reply = receive();
    // A subscriber's pong is an array.
    if (reply.items().empty() ? reply.view() == "PONG" : reply.items()[0].view() == "pong") break;
    replies.push_back(reply);
  }
  return replies;
}

}  // namespace idemsim::live
