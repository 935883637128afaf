// The functions that R may call. Each is defined and described in the file of glue/ named above it.
//
// They are listed here because Rcpp looks for exports only at the top of src/. No file includes
// this one: tools/document.R reads it and writes RcppExports.cpp and R/RcppExports.R.
#pragma once

// glue/adtree.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_adtree(SEXP input, SEXP response, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_adtree_scores(SEXP fit, SEXP table, bool by_rule, SEXP execution);

// glue/boost.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_boost(SEXP training, SEXP plan, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_boost_loss(SEXP loss, SEXP rows);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cox_loss(SEXP rows);

// glue/cart.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cart(SEXP input, SEXP response, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cart_held_out(SEXP input, SEXP response, SEXP control, SEXP execution);

// glue/cart_frame.cpp
// [[Rcpp::export(rng = false)]]
void cpp_check_frame(SEXP fit);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_split_roles(SEXP fit);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_frame_splits(SEXP fit, SEXP wanted);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_frame_importance(SEXP fit, SEXP variables, bool gains_are_shares);

// glue/conditions.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_branch_conditions(SEXP tree, SEXP table, const Rcpp::LogicalVector& takes_missing);
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_write_cuts(const Rcpp::NumericVector& cuts,
                                     const Rcpp::NumericVector& margins,
                                     const Rcpp::LogicalVector& is_threshold, int digits);
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_is_within_margin(const Rcpp::NumericVector& shown,
                                       const Rcpp::NumericVector& cuts,
                                       const Rcpp::NumericVector& margins);

// glue/counters.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_path_counts();
// [[Rcpp::export(rng = false)]]
int cpp_limit_vectors(int widest);

// glue/ensemble.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_predict(SEXP model, SEXP table, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_apply_link(SEXP model, SEXP table, const Rcpp::NumericMatrix& sums);
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_route(SEXP tree, SEXP table, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_predict_by_tree(SEXP model, SEXP table, bool numbers_nodes, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unpack_tree(SEXP model, SEXP table, int index);

// glue/explain.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_permutation_importance(SEXP model, SEXP training, SEXP execution);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_impurity_importance(SEXP model, SEXP table, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_proximity(SEXP model, SEXP table, SEXP training, SEXP execution);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_group_squares(const Rcpp::NumericMatrix& near,
                                      const std::vector<int>& groups);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_mean_dependence(SEXP model, SEXP rows, SEXP grid, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_individual_dependence(SEXP model, SEXP table, SEXP grid, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_shap(SEXP model, SEXP table, int n_outputs, SEXP execution);

// glue/forest.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_grow_forest(SEXP training, SEXP wanted, SEXP control, std::vector<int> stages,
                           SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_forest_out_of_bag(SEXP trees, SEXP training, std::vector<int> stages,
                                 SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_forest_standard_errors(SEXP trees, SEXP training, SEXP table, SEXP noise,
                                               SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_forest_survival(SEXP trees, SEXP wanted,
                                        const std::vector<int>& n_times_reached, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_forest_crossings(SEXP trees, SEXP wanted, const std::vector<double>& levels,
                                         SEXP execution);
// [[Rcpp::export(rng = false)]]
SEXP cpp_forest_bags(SEXP trees, SEXP sampling, int n_rows);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_forest_quantiles(SEXP trees, SEXP training, SEXP table,
                                         std::vector<double> probabilities, bool calibrates,
                                         SEXP execution);
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_draw_rows(int n_rows, int seed, int stream);

// glue/rows.cpp
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_blank_rows(SEXP table);
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_equal_columns(const Rcpp::List& columns, SEXP values);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fingerprint(SEXP matrix, const Rcpp::List& columns, const Rcpp::List& vectors,
                           int n_rows);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_hash_labels(const std::vector<std::string>& labels);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_read_integer64(const Rcpp::NumericVector& bits);

// glue/measures.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ranking_areas(SEXP rows);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_survival_pairs(SEXP rows);

// glue/layout.cpp
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_offsets_across(const std::vector<int>& parents, SEXP sizes, SEXP places,
                                       bool compress);
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_flow(const std::vector<double>& widths, const std::vector<int>& sizes,
                          double room, double gap);

// glue/leaf.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_m5(SEXP input, SEXP response, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lmt(SEXP input, SEXP response, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_nbtree(SEXP input, SEXP response, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_leaf_scores(SEXP ends, SEXP models, SEXP table, SEXP execution);

// glue/mars.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_mars(SEXP input, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_mars_logistic(SEXP model, SEXP input, SEXP classes, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_mars_basis(SEXP model, SEXP table);
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_mars_scores(SEXP model, SEXP table, SEXP execution);

// glue/inference.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_inference_tree(SEXP input, SEXP response, SEXP settings, SEXP execution);

// glue/multiway.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_multiway(SEXP input, SEXP response, SEXP settings, SEXP execution);

// glue/optimal.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_optimal_tree(SEXP input, SEXP response, SEXP settings, SEXP execution);

// glue/prim.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_prim(SEXP input, SEXP control, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_prim_find(SEXP boxes, SEXP table, SEXP execution);

// glue/text.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_paste_runs(SEXP pieces, const std::vector<int>& sizes,
                                     const std::string& separator);
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_sql_tree(SEXP routes, SEXP results);

// glue/scores.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_take_rows(const Rcpp::NumericMatrix& values,
                                  const Rcpp::IntegerVector& rows, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_first_greatest(const Rcpp::NumericMatrix& values, double margin);

// glue/tree.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_summarise(SEXP tree, SEXP input, SEXP response, SEXP execution);
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_adjacent(const std::vector<double>& values, bool above);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_preorder_shape(const std::vector<int>& n_children);

// glue/multiway_candidates.cpp
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_node_rows(SEXP tree, SEXP wanted, SEXP input, SEXP response, SEXP execution);
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_working(SEXP tree, SEXP wanted, SEXP input, SEXP response, SEXP settings,
                       SEXP execution);
