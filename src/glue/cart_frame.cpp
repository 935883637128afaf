// Reads the tree in rpart's components, which other packages may have edited.
#include <cmath>
#include <cstring>

#include "glue/glue.h"
#include "methods/cart/importance.h"

namespace coppice::glue {
namespace {

using cart::Role;

enum SplitColumn : std::uint8_t { kCount, kNcat, kImprove, kIndex, kAdjusted, kSplitColumns };

Column integers_or_doubles(SEXP values, const char* part) {
  if (TYPEOF(values) == REALSXP) return Column(REAL(values));
  require(TYPEOF(values) == INTSXP && Rf_isFactor(values) == FALSE, part);
  return {INTEGER(values), Scale::numeric, 0};
}

// None of them missing.
Column numbers(SEXP list, const char* name, std::size_t size, const char* part) {
  SEXP values = field(list, name);
  const Column column = integers_or_doubles(values, part);
  require(static_cast<std::size_t>(Rf_xlength(values)) == size, part);
  for (std::size_t i = 0; i < size; ++i) require(!std::isnan(column[i]), part);
  return column;
}

class Frame {
 public:
  explicit Frame(SEXP fit) : frame_(field(fit, "frame")), splits_(field(fit, "splits")) {
    require(Rf_inherits(frame_, "data.frame") == TRUE, "frame");
    Rcpp::RObject variables = field(frame_, "var");
    if (Rf_isFactor(variables) == TRUE) {
      variables = Rcpp::Function("as.character", R_BaseEnv)(variables);
    }
    require(TYPEOF(variables) == STRSXP, "frame");
    const R_xlen_t n_nodes = Rf_xlength(variables);
    require(Rf_xlength(Rf_getAttrib(frame_, R_RowNamesSymbol)) == n_nodes, "frame");
    for (R_xlen_t i = 0; i < n_nodes; ++i) {
      n_children.push_back(std::strcmp(CHAR(STRING_ELT(variables, i)), "<leaf>") == 0 ? 0 : 2);
    }
    for (const char* name : {"n", "wt", "dev", "yval", "complexity"}) column(name);
    check_classes(Rf_length(field(field(fit, "schema"), "classes")));
    list_splits();
  }

  Column column(const char* name) const {
    return numbers(frame_, name, n_children.size(), "frame");
  }
  double split(std::size_t row, SplitColumn column) const {
    return REAL(splits_)[column * roles.size() + row];
  }

  std::vector<int> n_children;
  // For each row of `splits`.
  std::vector<Role> roles;
  std::vector<std::size_t> nodes;

 private:
  void check_classes(int n_classes) const {
    if (n_classes == 0) return;
    const Column labels = column("yval");
    for (std::size_t i = 0; i < n_children.size(); ++i) {
      require(labels[i] >= 1 && labels[i] <= n_classes && labels[i] == std::trunc(labels[i]),
              "frame");
    }
    SEXP details = field(frame_, "yval2");
    require(Rf_isMatrix(details) == TRUE && Rf_ncols(details) == 2 * n_classes + 2 &&
                static_cast<std::size_t>(Rf_nrows(details)) == n_children.size(),
            "frame");
  }

  void list_splits() {
    const bool is_matrix = TYPEOF(splits_) == REALSXP && Rf_isMatrix(splits_) == TRUE &&
                           Rf_ncols(splits_) == kSplitColumns;
    require(is_matrix || Rf_isNull(splits_) == TRUE, "splits");
    const std::size_t n_splits = is_matrix ? Rf_nrows(splits_) : 0;
    const Column n_competitors = column("ncompete");
    const Column n_surrogates = column("nsurrogate");
    for (std::size_t node = 0; node < n_children.size(); ++node) {
      const auto add = [&](Role role, double count) {
        require(count >= 0 && count <= static_cast<double>(n_splits - roles.size()), "splits");
        if (n_children[node] > 0) roles.insert(roles.end(), static_cast<std::size_t>(count), role);
      };
      add(Role::primary, n_children[node] > 0 ? 1 : 0);
      add(Role::competitor, n_competitors[node]);
      add(Role::surrogate, n_surrogates[node]);
      nodes.resize(roles.size(), node);
    }
    require(roles.size() == n_splits, "splits");
  }

  SEXP frame_;
  SEXP splits_;
};

// A row of `csplit` has 1 for left, 2 for nowhere and 3 for right.
void add_level_branches(SEXP fit, double row, int n_levels, std::vector<int>& branches) {
  SEXP sides = field(fit, "csplit");
  require(Rf_isMatrix(sides) == TRUE && row >= 1 && row <= Rf_nrows(sides) &&
              n_levels <= Rf_ncols(sides),
          "csplit");
  const Column codes = integers_or_doubles(sides, "csplit");
  const std::size_t stride = Rf_nrows(sides);
  for (int level = 0; level < n_levels; ++level) {
    const double side = codes[static_cast<std::size_t>(row) - 1 + level * stride];
    require(side == 1 || side == 2 || side == 3, "csplit");
    branches.push_back(side == 2 ? 0 : (static_cast<int>(side) + 1) / 2);
  }
}

}  // namespace
}  // namespace coppice::glue

void cpp_check_frame(SEXP fit) { const coppice::glue::Frame frame(fit); }

// For each row of `splits`: its `node` as a row of `frame`, and its role there.
Rcpp::List cpp_split_roles(SEXP fit) {
  using namespace coppice;
  const glue::Frame frame(fit);
  const auto has_role = [&](cart::Role wanted) {
    return glue::each<bool>(frame.roles, [=](cart::Role role) { return role == wanted; });
  };
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("node") = glue::each<int>(frame.nodes, [](std::size_t node) { return node + 1; }),
      Named("is_primary") = has_role(cart::Role::primary),
      Named("is_surrogate") = has_role(cart::Role::surrogate));
}

// The shape and splits of a node table. `wanted` has the `variable` of each row of `splits`, each
// variable's `n_levels`, and whether to keep the `competitors` and `surrogates`.
Rcpp::List cpp_frame_splits(SEXP fit, SEXP wanted) {
  using namespace coppice;
  using cart::Role;
  const glue::Frame frame(fit);
  const Span<const int> n_levels = glue::integers(wanted, "n_levels");
  const std::vector<Variable> all_variables =
      glue::indices(wanted, "variable", n_levels.size(), frame.roles.size());
  const bool keeps_competitors = glue::flag(wanted, "competitors");
  const bool keeps_surrogates = glue::flag(wanted, "surrogates");

  std::vector<int> n_splits(frame.n_children.size());
  std::vector<int> variables;
  std::vector<double> cuts;
  std::vector<int> branches;
  for (std::size_t row = 0; row < frame.roles.size(); ++row) {
    const Role role = frame.roles[row];
    if (role != Role::primary && !(role == Role::competitor ? keeps_competitors : keeps_surrogates))
      continue;
    const Variable variable = all_variables[row];
    ++n_splits[frame.nodes[row]];
    variables.push_back(static_cast<int>(variable + 1));
    if (n_levels[variable] > 0) {
      glue::add_level_branches(fit, frame.split(row, glue::kIndex), n_levels[variable], branches);
      continue;
    }
    const double direction = frame.split(row, glue::kNcat);
    glue::require(!std::isnan(direction), "splits");
    cuts.push_back(frame.split(row, glue::kIndex));
    branches.insert(branches.end(), {direction > 0 ? 2 : 1, direction > 0 ? 1 : 2});
  }
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("n_children") = frame.n_children, Named("n_splits") = n_splits,
      Named("splits") = Rcpp::List::create(
          Named("variable") = variables,
          Named("n_cuts") = glue::each<int>(variables, [&](int j) { return n_levels[j - 1] == 0; }),
          Named("cuts") = cuts, Named("branches") = branches));
}

// What each row of `splits` adds to its variable's importance, summed for the `n_groups` groups in
// `variables`. A group with nothing but competitors has NA.
std::vector<double> cpp_frame_importance(SEXP fit, SEXP variables, bool gains_are_shares) {
  using namespace coppice;
  const glue::Frame frame(fit);
  const Column risks = frame.column("dev");
  const std::size_t n_groups = glue::count(variables, "n_groups");
  const std::vector<Variable> groups =
      glue::indices(variables, "group", n_groups, frame.roles.size());
  std::vector<cart::ListedSplit> splits;
  splits.reserve(groups.size());
  for (std::size_t row = 0; row < groups.size(); ++row) {
    // For numbers, rpart stores a gain as a share of its node's risk.
    const double unit = gains_are_shares ? risks[frame.nodes[row]] : 1;
    splits.push_back({frame.roles[row], groups[row], frame.split(row, glue::kImprove) * unit,
                      frame.split(row, glue::kAdjusted)});
  }
  return glue::each<double>(cart::variable_importance(splits, n_groups),
                            [](const auto& total) { return total.value_or(NA_REAL); });
}
