#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/sim/arena.hpp"
#include "idemsim/sim/event_queue.hpp"
#include "idemsim/sim/site.hpp"
#include "idemsim/sim/trace.hpp"

namespace idemsim {

class Endpoint;
class Fiber;

// What a link can do to a message. Each can hold one, and each can be cut by a partition.
enum class Link : std::uint8_t {
  kLossy,   // Between caller and server: drops and duplicates.
  kCall,    // A Call on a connection: breaks, and never reorders or duplicates.
  kStream,  // A notice on a connection that its owner keeps up.
};

// A request and then, turned around, its own reply.
class Message : public Event {
 public:
  // What the receiver may cast it to.
  enum class Type : std::uint8_t { kRequest, kCall, kNotice };

  Message(Type kind, Link over) : type(kind), link(over) {}

  // For a trace: the request or the reply, whichever it now is.
  [[nodiscard]] virtual std::string describe() const = 0;
  // The second arrival of a request. Null where the receiver cannot get one.
  virtual Message* clone(Arena& /*arena*/) const { return nullptr; }

  void fire(Engine& engine) final;

  Endpoint* from;
  Endpoint* to;
  Site site;
  Time sent = kNever;
  RecordIndex record = kNoRecord;  // Of the request's arrival.
  Type type;
  Link link;
  bool is_reply = false;
  // How far this leg has come through the network's faults, for when it is held and fired again.
  enum class Stage : std::uint8_t { kSent, kCopied, kCleared } stage = Stage::kSent;

 protected:
  ~Message() = default;
};

// Why a call gave no result. It travels as a value: one throw costs a quarter of a run.
struct Failure {
  enum class Kind : std::uint8_t {
    kConnectionLost,  // The call may or may not have been applied.
    kTimeout,         // The same, and it may still be applied later.
    kCancelled,       // The handler was interrupted.
    kRejected,        // The store answered with an error; see `code`.
    kBusiness,        // The business code failed.
    kRaised,          // The strategy's own.
  };

  Kind kind;
  std::string_view message;
  std::string_view code;  // A SQLSTATE, or the first word of a Redis error.
};

class Call : public Message {
 public:
  Call() : Message(Type::kCall, Link::kCall) {}

  const Failure* failure = nullptr;
  // Who waits for the reply, when that is a coroutine.
  Fiber* fiber = nullptr;
  Duration timeout{};     // 0 waits for ever.
  bool answered = false;  // The reply reached that coroutine.
  bool business = false;
  // Its connection can break while it is still on its way, as an HTTP request behind a proxy can.
  bool can_land_late = false;

  // Equal for calls that ask the same thing.
  [[nodiscard]] virtual std::uint64_t signature() const = 0;
  // Equal for replies that say the same thing.
  [[nodiscard]] std::uint64_t outcome() const {
    return failure != nullptr ? hash_text(failure->message) : result_hash();
  }

 protected:
  ~Call() = default;

  [[nodiscard]] virtual std::uint64_t result_hash() const { return 0; }
};

}  // namespace idemsim
