// In the page's data, a place is the number of its row in the listing, or null if the listing lacks it.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "reports/code_view.h"

namespace wavecnt::inline reports {

using PageJson = nlohmann::json;

class PageRows {
 public:
  explicit PageRows(const CodeView& view) : main_path_(view.path) {
    for (size_t row = 0; row < view.rows.size(); ++row) {
      const std::optional<Place>& place = view.rows[row].place;
      if (place) rows_.emplace(*place, row);
      if (place && place->address) by_address_.emplace(*place->address, row);
    }
  }

  PageJson operator()(const std::optional<Place>& place) const {
    const auto found = place ? rows_.find(*place) : rows_.end();
    return found == rows_.end() ? PageJson() : PageJson(found->second);
  }

  // The sections of an unlinked binary share addresses, so the row that is nearest to `near` is taken.
  PageJson Of(const Remark& remark, const PageJson& near) const {
    if (remark.line != 0)
      return (*this)(Place{.path = remark.path == main_path_ ? "" : remark.path, .line = remark.line});
    const auto [first, last] = by_address_.equal_range(remark.address.value_or(UINT64_MAX));
    const auto found = std::ranges::min_element(first, last, {}, [&](const auto& entry) {
      return std::abs(static_cast<int64_t>(entry.second) - (near.is_null() ? 0 : near.get<int64_t>()));
    });
    return found == last ? PageJson() : PageJson(found->second);
  }

 private:
  std::string main_path_;
  std::map<Place, size_t> rows_;
  std::multimap<uint64_t, size_t> by_address_;
};

}  // namespace wavecnt::inline reports
