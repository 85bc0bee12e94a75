// Headless Chromium, driven over its DevTools pipe.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>
#include <sys/types.h>

#include "idemsim/live/process/temp_folder.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const std::filesystem::path& page);
  void resize(int width, int height);
  // Throws if the expression does.
  Json evaluate(const std::string& expression);
  std::string text_of(const std::string& selector);
  void click(const std::string& selector);
  // "Enter", "Escape", "Home" or an arrow.
  void press(const std::string& key);

  // All that pages wrote to the console, threw, or asked of the network.
  [[nodiscard]] const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  Json call(const std::string& method, const Json& parameters = Json::object());
  Json receive();

  live::TempFolder profile_;
  pid_t process_ = 0;
  int pipe_ = -1;
  int calls_ = 0;
  bool loaded_ = false;
  std::string session_;
  std::string received_;
  std::vector<std::string> complaints_;
};

}  // namespace idemsim
