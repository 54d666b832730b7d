#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ptool {

/// A parsed JSON value whose objects keep their order. The accessors throw Error if it is of another kind.
class Json {
 public:
  enum class Kind { null, boolean, number, text, array, object };
  using Member = std::pair<std::string, Json>;

  /// Comments are allowed. Throws Error with the line and column.
  static Json parse(std::string_view text);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] int integer(int least, int most) const;
  [[nodiscard]] const std::string& text() const;
  /// An array of texts, or a single one; none for null.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// None for null.
  [[nodiscard]] const std::vector<Json>& items() const;
  /// None for null.
  [[nodiscard]] const std::vector<Member>& members() const;
  /// Null if the object has no such member.
  [[nodiscard]] const Json& operator[](std::string_view key) const;
  /// The text, or nothing for null.
  [[nodiscard]] std::string text_or_empty() const { return is_null() ? std::string{} : text(); }

 private:
  class Builder;
  void require(Kind kind) const;

  Kind kind_ = Kind::null;
  double number_ = 0;
  std::string text_;
  std::vector<Json> items_;
  std::vector<Member> members_;
};

/// The text as a JSON string, quotes included, that is also safe inside an HTML script element.
std::string json_quote(std::string_view text);

}  // namespace ptool
