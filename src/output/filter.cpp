#include "output/filter.hpp"

namespace ptool {
namespace {

class OnlyBottleneck final : public Output {
 public:
  explicit OnlyBottleneck(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void interval(const Report& report) override { output_->interval(filtered(report)); }
  void summary(const Report& report) override { output_->summary(filtered(report)); }

 private:
  static Report filtered(Report report) {
    for (ScopeReport& scope : report.scopes) {
      const ScopeReport whole = scope;
      scope.values.clear();
      for (int i = 0; i < std::ssize(whole.values); ++i) {
        if (i == whole.bottleneck) scope.bottleneck = static_cast<int>(scope.values.size());
        if (i == whole.rival) scope.rival = static_cast<int>(scope.values.size());
        if (i == whole.bottleneck || i == whole.rival || whole.values[i].metric->level == 0)
          scope.values.push_back(whole.values[i]);
      }
    }
    return report;
  }

  std::unique_ptr<Output> output_;
};

class OnlyScopes final : public Output {
 public:
  OnlyScopes(ScopeKind kind, std::unique_ptr<Output> output) : kind_(kind), output_(std::move(output)) {}

  void interval(const Report& report) override { output_->interval(filtered(report)); }
  void summary(const Report& report) override { output_->summary(filtered(report)); }

 private:
  [[nodiscard]] Report filtered(Report report) const {
    std::erase_if(report.scopes, [this](const ScopeReport& scope) { return scope.kind != kind_; });
    return report;
  }

  ScopeKind kind_;
  std::unique_ptr<Output> output_;
};

class OnlySummary final : public Output {
 public:
  explicit OnlySummary(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void interval(const Report& /*report*/) override {}
  void summary(const Report& report) override { output_->summary(report); }

 private:
  std::unique_ptr<Output> output_;
};

}  // namespace

std::unique_ptr<Output> only_bottleneck(std::unique_ptr<Output> output) {
  return std::make_unique<OnlyBottleneck>(std::move(output));
}

std::unique_ptr<Output> only_scopes(ScopeKind kind, std::unique_ptr<Output> output) {
  return std::make_unique<OnlyScopes>(kind, std::move(output));
}

std::unique_ptr<Output> only_summary(std::unique_ptr<Output> output) {
  return std::make_unique<OnlySummary>(std::move(output));
}

}  // namespace ptool
