#include "render/sql_case.h"

#include <algorithm>
#include <tuple>

namespace coppice {
namespace {

// Databases allow little nesting, so the most nested child of each node goes on in its parent's
// CASE. Then n leaves never nest more than log2(n) deep.
class CaseWriter {
 public:
  explicit CaseWriter(const SqlNodes& nodes) : nodes_(nodes), cases_(nodes.parents.size()) {
    for (std::size_t id = cases_.size(); id-- > 0;) {
      settle(id);
      if (nodes.parents[id] != SqlNodes::kNoParent) cases_[nodes.parents[id]].tested.push_back(id);
    }
  }

  void write(std::size_t id, std::string& sql) const {
    if (cases_[id].nesting == 0) {
      sql += cases_[id].otherwise;
      return;
    }
    sql += "CASE ";
    for (; cases_[id].nesting > 0; id = cases_[id].last) {
      if (cases_[id].can_stop) {
        sql.append("WHEN ").append(nodes_.stops[id]).append(" THEN ").append(nodes_.results[id]);
        sql += ' ';
      }
      for (const std::size_t child : cases_[id].tested) {
        sql.append("WHEN ").append(nodes_.enters[child]).append(" THEN ");
        write(child, sql);
        sql += ' ';
      }
    }
    sql.append("ELSE ").append(cases_[id].otherwise).append(" END");
  }

 private:
  struct Case {
    std::vector<std::size_t> tested;  // all the children, until it is settled
    std::size_t last = 0;             // the child that takes whatever is left
    std::size_t nesting = 0;
    bool can_stop = false;
    std::string_view otherwise;
  };

  // Its children are settled already.
  void settle(std::size_t id) {
    Case& own = cases_[id];
    own.otherwise = nodes_.results[id];
    std::vector<std::size_t>& tested = own.tested;
    if (tested.empty()) return;
    // Among equals the longest test comes last, and so is not written.
    std::sort(tested.begin(), tested.end(), [this](std::size_t a, std::size_t b) {
      return std::tuple(cases_[a].nesting, nodes_.enters[a].size(), a) <
             std::tuple(cases_[b].nesting, nodes_.enters[b].size(), b);
    });
    own.last = tested.back();
    tested.pop_back();
    const Case& last = cases_[own.last];
    // A test is needless if the row would get the same result without it.
    const auto is_needless = [&](std::size_t other) {
      return last.nesting == 0 && cases_[other].otherwise == last.otherwise;
    };
    tested.erase(std::remove_if(tested.begin(), tested.end(), is_needless), tested.end());
    own.can_stop = !nodes_.stops[id].empty() && !is_needless(id);
    own.otherwise = last.otherwise;
    own.nesting = std::max<std::size_t>(last.nesting, own.can_stop ? 1 : 0);
    if (!tested.empty()) own.nesting = std::max(own.nesting, cases_[tested.back()].nesting + 1);
  }

  const SqlNodes& nodes_;
  std::vector<Case> cases_;
};

}  // namespace

std::vector<std::string> write_sql_cases(const SqlNodes& nodes) {
  const CaseWriter writer(nodes);
  std::vector<std::string> trees;
  for (std::size_t id = 0; id < nodes.parents.size(); ++id) {
    if (nodes.parents[id] == SqlNodes::kNoParent) writer.write(id, trees.emplace_back());
  }
  return trees;
}

}  // namespace coppice
