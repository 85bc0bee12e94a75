#include "idemsim/live/service/sockets.hpp"

#include <array>
#include <list>
#include <map>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <netinet/tcp.h>

namespace idemsim::live {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

tcp::endpoint on_loopback(std::uint16_t port) {
  return {boost::asio::ip::address_v4::loopback(), port};
}

}  // namespace

class Sockets::Loop {
 public:
  struct Stream {
    ConnectionId id;
    Channel channel;
    tcp::socket socket;
    std::string unsent;
    bool writing = false;  // Or connecting.
    bool closing = false;
  };
  using StreamPointer = std::shared_ptr<Stream>;

  explicit Loop(Receiver receiver) : receiver_(std::move(receiver)) {}

  std::uint16_t listen(Channel channel) {
    tcp::acceptor& acceptor = acceptors_.emplace_back(context, on_loopback(0));
    accept(acceptor, channel);
    return acceptor.local_endpoint().port();
  }

  ConnectionId connect(std::uint16_t port) {
    const StreamPointer stream = add(Channel::kCaller, tcp::socket(context));
    stream->writing = true;
    stream->socket.async_connect(on_loopback(port), [this, stream](error_code error) {
      if (error) return lose(*stream);
      start(stream);
    });
    return stream->id;
  }

  StreamPointer find(ConnectionId id) {
    const auto found = streams_.find(id);
    return found == streams_.end() ? nullptr : found->second;
  }

  void flush(const StreamPointer& stream) {
    if (stream->writing) return;
    error_code error;
    stream->unsent.erase(0, stream->socket.write_some(boost::asio::buffer(stream->unsent), error));
    if (error && error != boost::asio::error::would_block) return;  // Reading reports it.
    if (stream->unsent.empty()) {
      if (stream->closing) remove(*stream);
      return;
    }
    stream->writing = true;
    stream->socket.async_wait(tcp::socket::wait_write, [this, stream](error_code) {
      stream->writing = false;
      flush(stream);
    });
  }

  bool remove(Stream& stream) {
    error_code ignored;
    std::ignore = stream.socket.close(ignored);
    return streams_.erase(stream.id) > 0;
  }

  boost::asio::io_context context{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};

 private:
  StreamPointer add(Channel channel, tcp::socket socket) {
    const ConnectionId id{++count_};
    return streams_[id] = std::make_shared<Stream>(Stream{id, channel, std::move(socket)});
  }

  void accept(tcp::acceptor& acceptor, Channel channel) {
    acceptor.async_accept([this, &acceptor, channel](error_code error, tcp::socket socket) {
      if (error) throw std::system_error(error, "accept");
      start(add(channel, std::move(socket)));
      accept(acceptor, channel);
    });
  }

  void start(const StreamPointer& stream) {
    error_code ignored;
    std::ignore = stream->socket.non_blocking(true, ignored);
    std::ignore = stream->socket.set_option(tcp::no_delay(true), ignored);
    stream->writing = false;
    flush(stream);
    read(stream);
  }

  // Until the socket is empty, since the wait sees only what arrives later.
  void read(const StreamPointer& stream) {
    error_code error;
    while (const auto size = stream->socket.read_some(boost::asio::buffer(bytes_), error)) {
      // A sender that holds bytes back until its last ones are acknowledged must not wait in real
      // time.
      const int on = 1;
      setsockopt(stream->socket.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
      receiver_(stream->id, stream->channel, {bytes_.data(), size});
    }
    if (error != boost::asio::error::would_block) return lose(*stream);
    stream->socket.async_wait(tcp::socket::wait_read, [this, stream](error_code) { read(stream); });
  }

  void lose(Stream& stream) {
    if (remove(stream)) receiver_(stream.id, stream.channel, {});
  }

  Receiver receiver_;
  std::list<tcp::acceptor> acceptors_;
  std::map<ConnectionId, StreamPointer> streams_;
  std::uint64_t count_ = 0;
  std::array<char, 16 << 10> bytes_{};
};

Sockets::Sockets(Receiver receiver) : loop_(std::make_unique<Loop>(std::move(receiver))) {}
Sockets::~Sockets() = default;

std::uint16_t Sockets::listen(Channel channel) { return loop_->listen(channel); }

bool Sockets::accepts_connections(std::uint16_t port) const {
  error_code error;
  return !tcp::socket(loop_->context).connect(on_loopback(port), error);
}

ConnectionId Sockets::connect(std::uint16_t port) { return loop_->connect(port); }

void Sockets::send(ConnectionId id, std::string_view bytes) {
  if (const auto stream = loop_->find(id)) {
    stream->unsent += bytes;
    loop_->flush(stream);
  }
}

void Sockets::close(ConnectionId id) {
  if (const auto stream = loop_->find(id)) {
    stream->closing = true;
    loop_->flush(stream);
  }
}

void Sockets::reset(ConnectionId id) {
  if (const auto stream = loop_->find(id)) {
    error_code ignored;
    std::ignore = stream->socket.set_option(tcp::socket::linger(true, 0), ignored);
    loop_->remove(*stream);
  }
}

bool Sockets::poll() { return loop_->context.poll() > 0; }

}  // namespace idemsim::live
