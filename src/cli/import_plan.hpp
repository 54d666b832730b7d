#pragma once

#include <memory>

#include "cli/options.hpp"

namespace ptool {

/// Opens a recording as the options say.
std::unique_ptr<Source> open_import(const std::string& path, const Options& options, Notify notify);

/// How a recording is to be analysed: the user's options, and the recording's own where the user gave none.
class ImportPlan {
 public:
  /// Throws Error, naming `path`, if no metric follows from the recording.
  ImportPlan(const std::string& path, const RunInfo& info, const Layout& layout, const Options& options,
             const Notify& notify);
  ImportPlan(const ImportPlan&) = delete;
  ImportPlan& operator=(const ImportPlan&) = delete;
  ~ImportPlan() = default;

  [[nodiscard]] const Processor& processor() const { return processor_; }
  /// It refers to this plan and to `info`.
  [[nodiscard]] Analyzer analyzer(const RunInfo& info, AnalysisOptions analysis) const;

 private:
  MetricOptions metrics_;
  Processor processor_;
};

}  // namespace ptool
