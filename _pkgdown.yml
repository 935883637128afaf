destination: site

template:
  bootstrap: 5

articles:
- title: The course
  navbar: ~
  contents:
  - coppice
  - splitting-criteria
  - hurricanes
  - ozone
  - pruning
  - surrogates
  - multiway
  - single-trees
  - forests
  - boosting
  - survival
  - model-trees
  - prim-and-mars
  - comparing-methods
  - coming-from
  - ecosystem

reference:
- title: Start here
  contents:
  - coppice-glossary

- title: Grow a CART tree
  contents:
  - cart
  - cart_control
  - prune.coppice_cart
  - predict_by_cp
  - labels.coppice_cart
  - cart-user-methods
  - cart-and-rpart

- title: Grow an unbiased or an optimal tree
  contents:
  - inference_tree
  - optimal_tree

- title: Grow a forest
  contents:
  - random_forest
  - forest_tree
  - tune_mtry
  - survival_curves

- title: Boost
  contents:
  - boosted_trees

- title: Grow a multiway tree
  contents:
  - multiway-trees
  - id3
  - c45
  - chaid
  - reptree
  - relevance_tree
  - random_tree
  - stump

- title: Fit models in leaves, and other relatives of trees
  contents:
  - model-trees
  - m5
  - cart_lines
  - lmt
  - nbtree
  - adtree
  - prim_boxes
  - mars_splines
  - many-levels

- title: Follow the growth, or split by hand
  contents:
  - split_scores
  - growth_steps
  - manual_tree

- title: Predict
  contents:
  - starts_with("predict")
  - to_sql

- title: Read a model
  contents:
  - starts_with("print")
  - starts_with("tree_")
  - coppice-model

- title: Draw
  contents:
  - coppice-plots
  - plot.coppice_tree
  - plot.coppice_assessment
  - plot.coppice_shap
  - plot.coppice_mars
  - plot.coppice_prim
  - matches("^plot(_|cp)")

- title: Judge and compare
  contents:
  - assess
  - cross_validate
  - rank_models
  - tune_settings
  - compare_leaves

- title: Explain
  contents:
  - variable_importance
  - partial_dependence
  - shap_values
  - proximity

- title: Work with other packages and machines
  contents:
  - coppice-tidymodels
  - coppice-mlr3
  - coppice-explainers
  - caret_model
  - coppice-broom
  - starts_with("as.")
  - coppice-distributed

- title: Get and prepare data
  contents:
  - coppice-input
  - impute_missing
  - read_training_set
  - has_keyword("datasets")
