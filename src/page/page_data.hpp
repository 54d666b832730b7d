#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "base/format.hpp"
#include "base/json.hpp"

namespace ptool {

/// JSON for a page's script. It is safe inside a script element, whatever its texts hold.
class PageData {
 public:
  using Member = std::pair<std::string_view, PageData>;

  PageData() = default;
  PageData(std::string_view text) : json_(json_quote(text)) {}
  PageData(const std::string& text) : json_(json_quote(text)) {}
  PageData(const char* text) : json_(json_quote(text)) {}
  /// Null unless it is finite.
  PageData(double number);
  template <std::integral Integer>
  PageData(Integer integer) : json_(formatted("{}", integer)) {}

  /// With so many significant digits, to save space.
  static PageData rounded(double number, int digits);
  static PageData object(std::initializer_list<Member> members);
  template <std::ranges::range Items, typename Convert = std::identity>
  static PageData array(const Items& items, const Convert& convert = {}) {
    PageData data;
    data.json_ = "[";
    for (const auto& item : items) {
      if (data.json_.size() > 1) data.json_ += ',';
      data.json_ += PageData{convert(item)}.json_;
    }
    data.json_ += ']';
    return data;
  }

  [[nodiscard]] const std::string& json() const { return json_; }

 private:
  std::string json_ = "null";
};

}  // namespace ptool
