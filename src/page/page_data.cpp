#include "page/page_data.hpp"

#include <cmath>

namespace ptool {

PageData::PageData(double number) {
  if (std::isfinite(number)) json_ = formatted("{}", number);
}

PageData PageData::rounded(double number, int digits) {
  PageData data;
  if (std::isfinite(number)) data.json_ = formatted("{:.{}g}", number, digits);
  return data;
}

PageData PageData::object(std::initializer_list<Member> members) {
  PageData data;
  data.json_ = "{";
  for (const auto& [name, value] : members) {
    append(data.json_, "{}{}:{}", data.json_.size() > 1 ? "," : "", json_quote(name), value.json_);
  }
  data.json_ += '}';
  return data;
}

}  // namespace ptool
