#include "reports/browser.hpp"

#include <map>
#include <stdexcept>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace idemsim {
namespace {

// Chromium reads from descriptor 3 and writes to 4, and ends when they close.
pid_t start_chromium(const std::filesystem::path& profile, int pipe) {
  std::vector<std::string> words{"chromium",
                                 "--headless",
                                 "--remote-debugging-pipe",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--user-data-dir=" + profile.string()};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int target : {3, 4}) posix_spawn_file_actions_adddup2(&actions, pipe, target);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, "chromium", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("these tests need chromium on PATH");
  return process;
}

}  // namespace

Browser::Browser() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::runtime_error("no socket pair");
  pipe_ = ends[0];
  process_ = start_chromium(profile_.path(), ends[1]);
  close(ends[1]);
  const Json target = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ =
      call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
  for (const char* domain : {"Page", "Runtime", "Log", "Network"})
    call(std::string(domain) + ".enable");
  resize(1366, 768);
}

Browser::~Browser() {
  close(pipe_);
  waitpid(process_, nullptr, 0);
}

void Browser::open(const std::filesystem::path& page) {
  loaded_ = false;
  call("Page.navigate", {{"url", "file://" + page.string()}});
  while (!loaded_ || evaluate("location.protocol + document.readyState") != "file:complete") {
    if (!loaded_) receive();
  }
}

void Browser::resize(int width, int height) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

Json Browser::evaluate(const std::string& expression) {
  const Json reply =
      call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}});
  if (reply.contains("exceptionDetails"))
    throw std::runtime_error(expression + ": " + reply.dump());
  return reply.at("result").value("value", Json());
}

std::string Browser::text_of(const std::string& selector) {
  return evaluate("document.querySelector(" + Json(selector).dump() + ").textContent");
}

void Browser::click(const std::string& selector) {
  evaluate("document.querySelector(" + Json(selector).dump() + ").click()");
}

void Browser::press(const std::string& key) {
  static const std::map<std::string, int> kCodes{{"Enter", 13},      {"Escape", 27},
                                                 {"Home", 36},       {"ArrowLeft", 37},
                                                 {"ArrowRight", 39}, {"ArrowDown", 40}};
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", {{"type", type},
                                    {"key", key},
                                    {"text", key == "Enter" ? "\r" : ""},
                                    {"windowsVirtualKeyCode", kCodes.at(key)}});
  }
}

Json Browser::call(const std::string& method, const Json& parameters) {
  Json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string bytes = request.dump() + '\0';
  if (send(pipe_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes))
    throw std::runtime_error("chromium has ended");
  while (true) {
    const Json message = receive();
    if (message.contains("error")) throw std::runtime_error(message.dump());
    if (message.value("id", 0) == calls_) return message.at("result");
  }
}

Json Browser::receive() {
  while (received_.find('\0') == std::string::npos) {
    char block[1 << 16];
    const ssize_t count = read(pipe_, block, sizeof block);
    if (count <= 0) throw std::runtime_error("chromium has ended");
    received_.append(block, static_cast<std::size_t>(count));
  }
  const std::size_t end = received_.find('\0');
  Json message = Json::parse(received_.substr(0, end));
  received_.erase(0, end + 1);
  const std::string event = message.value("method", "");
  loaded_ |= event == "Page.loadEventFired";
  const bool left_the_file = event == "Network.requestWillBeSent" &&
                             message["params"]["request"].value("url", "").starts_with("http");
  if (left_the_file || event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
      event == "Log.entryAdded")
    complaints_.push_back(message.dump());
  return message;
}

}  // namespace idemsim
