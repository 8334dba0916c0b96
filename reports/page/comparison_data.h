// What --compare adds to the page's data. The listing is of the old version, so the new one is placed by its rows.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reports/diff/diff_report.h"
#include "reports/page/page_rows.h"

namespace wavecnt::inline reports {

class ComparisonData {
 public:
  explicit ComparisonData(const DiffReport& diff);

  // `index` is the kernel's among the report's. It covers the kernel's callees too.
  PageJson OfKernel(size_t index, const KernelReport& kernel, const KernelScope& scope, const PageRows& row_of);
  // The verdict, and the changed functions that no call of OfKernel has covered.
  PageJson OfWhole() const;

 private:
  const FunctionDiff* Named(const std::string& name, const std::string& target) const;

  const DiffReport& diff_;
  std::vector<const FunctionDiff*> listed_;
  std::map<const FunctionDiff*, size_t> ranks_;  // In `listed_`.
  std::map<size_t, const FunctionDiff*> by_kernel_;
  std::map<std::pair<std::string, std::string>, const FunctionDiff*> by_name_and_target_;
  std::set<const FunctionDiff*> covered_;
};

}  // namespace wavecnt::inline reports
