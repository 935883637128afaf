# What bench/wide.R times. In each task `table` has the response `y`, `x` is its predictors and
# `row` its first row. `tree` and `forest` are ours, and `rpart` and `ranger` the peers' own.

# `classes` is 0 for a task on numbers, 2 for two classes, and NA for as many as the table has.
task <- function(ours, peer = NULL, classes = 0L, fit = NULL, peer_fit = NULL) {
  list(ours = substitute(ours), peer = substitute(peer), classes = classes,
       fit = substitute(fit), peer_fit = substitute(peer_fit))
}

shared_models <- alist(
  x = table[names(table) != "y"],
  row = table[1L, ],
  tree = cart(y ~ ., table, cp = 0.002),
  rpart = rpart::rpart(y ~ ., table, cp = 0.002, model = TRUE),
  forest = random_forest(y ~ ., table, ntree = 20),
  ranger = ranger::ranger(x = x, y = table$y, num.trees = 20, mtry = forest$mtry,
                          keep.inbag = TRUE),
  # For what ranger lacks.
  classic = randomForest::randomForest(x, table$y, ntree = 20),
  some = table[seq_len(min(nrow(table), 2000L)), ],
  gaps = replace(x, cbind(1:10, 1:10), NA),
  stump_control = rpart::rpart.control(maxdepth = 1, xval = 0, maxsurrogate = 0, cp = 0,
                                       maxcompete = ncol(x)),
  csv = {
    path <- tempfile()
    writeLines(c(paste(dim(table), collapse = " "), toString(names(table)),
                 do.call(paste, c(table, sep = ","))), path)
    path
  },
  boosted = boosted_trees(y ~ ., table, ntree = 50, maxnodes = 31, minbucket = 20),
  numbers = data.matrix(x),
  sparse = Matrix::Matrix(replace(numbers, is.na(numbers), 0), sparse = TRUE),
  booster = light_boost(numbers, table$y),
  # With 50 distinct times, since ranger's time grows with their number.
  lives = data.frame(x, time = ceiling(50 * rank(table$y) / nrow(x)),
                     status = seq_len(nrow(x)) %% 3L > 0L),
  by_time = survival::Surv(time, status) ~ .,
  mlr3_task = mlr3::as_task_regr(table, target = "y"),
  three_folds = caret::trainControl("cv", 3L),
  fold = rep_len(1:10, nrow(table)),
  file = tempfile()
)

light_boost <- function(x, y, ...) {
  settings <- list(num_leaves = 31L, num_threads = 2L, verbose = -1L, objective = "regression")
  if (is.factor(y)) {
    settings$objective <- if (nlevels(y) == 2L) "binary" else "multiclass"
    settings$num_class <- if (nlevels(y) > 2L) nlevels(y)
    y <- as.integer(y) - 1L
  }
  lightgbm::lgb.train(utils::modifyList(settings, list(...)), lightgbm::lgb.Dataset(x, label = y),
                      50L, verbose = -1L)
}

fifty_rounds <- function(...) boosted_trees(..., ntree = 50, maxnodes = 31, minbucket = 20)

# A method's fit, and what is most often done with it.
method_tasks <- function(name, fit, peer_fit = NULL, classes = 0L, peer_data = quote(table),
                         uses = c("fit", "predict", "one row", "print", "summary", "plot")) {
  ours <- list(fit = fit, predict = quote(predict(fit, table)),
               "one row" = quote(predict(fit, row)), print = quote(print(fit)),
               summary = quote(print(summary(fit))), plot = quote(plot(fit)))
  peers <- list(fit = peer_fit, predict = bquote(predict(peer_fit, .(peer_data))),
                "one row" = quote(predict(peer_fit, row)),
                summary = quote(print(summary(peer_fit))))
  tasks <- lapply(uses, function(use) {
    list(ours = ours[[use]], peer = if (!is.null(peer_fit)) peers[[use]], classes = classes,
         fit = fit, peer_fit = peer_fit)
  })
  stats::setNames(tasks, paste0(name, ": ", uses))
}

tree_tasks <- list(
  "cart: fit" = task(cart(y ~ ., table), rpart::rpart(y ~ ., table)),
  "cart: fit classes" = task(cart(y ~ ., table), rpart::rpart(y ~ ., table), NA),
  "cart: predict" = task(predict(tree, table), predict(rpart, table), NA),
  "cart: one row" = task(predict(tree, row), predict(rpart, row)),
  "cart: print" = task(print(tree), print(rpart), NA),
  "cart: summary" = task(summary(tree), summary(rpart), NA),
  "cart: plot" = task(plot(tree), rpart.plot::rpart.plot(rpart)),
  "cart: residuals" = task(residuals(tree), residuals(rpart)),
  "cart: saveRDS" = task(saveRDS(tree, file), saveRDS(peer_fit, file),
                         peer_fit = rpart::rpart(y ~ ., table, cp = 0.002)),
  "cart: survival" = task(cart(by_time, lives), rpart::rpart(by_time, lives)),
  "cart: several responses" = task(cart(cbind(y, time) ~ ., fit, method = "mrt"),
                                   fit = cbind(table, lives["time"])),
  "cart: split_missing" = task(cart(y ~ ., table, split_missing = TRUE)),
  predict_by_cp = task(predict_by_cp(tree, data = table), rpart::xpred.rpart(rpart)),
  xpred.rpart = task(xpred.rpart(tree), rpart::xpred.rpart(rpart)),
  prune = task(prune(tree, cp = 0.01), rpart::prune(rpart, cp = 0.01)),
  printcp = task(printcp(tree), rpart::printcp(rpart)),
  plotcp = task(plotcp(tree), rpart::plotcp(rpart)),
  tree_nodes = task(tree_nodes(tree), labels(rpart, minlength = 0L)),
  tree_rules = task(tree_rules(tree), rpart.plot::rpart.rules(rpart)),
  to_sql = task(to_sql(tree)),
  growth_steps = task(growth_steps(tree, table)),
  split_scores = task(split_scores(y ~ ., table),
                      rpart::rpart(y ~ ., table, control = stump_control), NA),
  compare_leaves = task(compare_leaves(tree, table)),
  plot_errors = task(plot_errors(tree, table, table)),
  plot_partition = task(plot_partition(tree, table)),
  plot_path = task(plot_path(tree, row)),
  assess = task(assess(tree, table),
                caret::confusionMatrix(predict(rpart, table, type = "class"), table$y), NA),
  cross_validate = task(cross_validate(tree, table), for (k in 1:10) {
    predict(rpart::rpart(y ~ ., table[fold != k, ], cp = 0.002), table[fold == k, ])
  }),
  rank_models = task(rank_models(tree, forest, data = table, folds = 3)),
  split_node = task(split_node(fit, 1, ~x2, table), classes = NA,
                    fit = manual_tree(y ~ ., table)),
  manual_tree = task(manual_tree(y ~ ., table, splits = list("1" = ~x2, "2" = ~x4)), classes = NA),
  model.frame = task(model.frame(tree, table), model.frame(y ~ ., table)),
  read_training_set = task(read_training_set(csv),
                           read.csv(csv, skip = 1, stringsAsFactors = TRUE)),
  cart_control = task(cart_control(cp = 0), rpart::rpart.control(cp = 0)),
  plot_impurity = task(plot_impurity()),
  caret_model = task(caret_model("cart"), caret::getModelInfo("rpart", regex = FALSE)),
  parsnip_mars = task(parsnip_mars(y ~ ., table), earth(y ~ ., table))
)

forest_tasks <- list(
  "forest: fit" = task(random_forest(y ~ ., table, ntree = 50),
                       ranger::ranger(x = x, y = table$y, num.trees = 50, mtry = forest$mtry)),
  "forest: fit classes" = task(random_forest(y ~ ., table, ntree = 50),
                               ranger::ranger(x = x, y = table$y, num.trees = 50), NA),
  "forest: random cuts" = task(
    random_forest(y ~ ., table, ntree = 50, cuts = "random"),
    ranger::ranger(x = x, y = table$y, num.trees = 50, mtry = forest$mtry, splitrule = "extratrees")
  ),
  "forest: monotone" = task(random_forest(y ~ ., table, ntree = 50, monotone = c(x4 = 1))),
  "forest: sparse" = task(
    random_forest(sparse, table$y, ntree = 50),
    ranger::ranger(x = sparse, y = table$y, num.trees = 50, mtry = forest$mtry)
  ),
  "forest: counts" = task(
    random_forest(x, lives$time, ntree = 20, method = "poisson"),
    ranger::ranger(x = x, y = lives$time, num.trees = 20, mtry = forest$mtry, splitrule = "poisson")
  ),
  "forest: several responses" = task(
    random_forest(x, cbind(a = table$y, b = lives$time), ntree = 20)
  ),
  "forest: survival" = task(random_forest(by_time, lives, ntree = 10),
                            ranger::ranger(by_time, lives, num.trees = 10)),
  "forest: predict curves" = task(predict(fit, lives, type = "survival", times = 1:50),
                                  predict(peer_fit, lives),
                                  fit = random_forest(by_time, lives, ntree = 10),
                                  peer_fit = ranger::ranger(by_time, lives, num.trees = 10)),
  "forest: assess survival" = task(assess(fit, lives),
                                   fit = random_forest(by_time, lives, ntree = 10)),
  "forest: predict" = task(predict(forest, table), predict(ranger, table), NA),
  "forest: one row" = task(predict(forest, row), predict(ranger, row)),
  "forest: quantiles" = task(
    predict(forest, table, "quantile"), predict(peer_fit, table, type = "quantiles"),
    peer_fit = ranger::ranger(x = x, y = table$y, num.trees = 20, quantreg = TRUE)
  ),
  "forest: print" = task(print(forest), print(ranger), NA),
  "forest: summary" = task(print(summary(forest))),
  "forest: plot" = task(plot(forest), plot(classic)),
  "forest: saveRDS" = task(saveRDS(forest, file), saveRDS(peer_fit, file),
                           peer_fit = ranger::ranger(x = x, y = table$y, num.trees = 20)),
  "forest: to_sql" = task(to_sql(forest)),
  forest_tree = task(forest_tree(forest, 1), ranger::treeInfo(ranger, 1)),
  add_trees = task(add_trees(forest, 20, table),
                   ranger::ranger(x = x, y = table$y, num.trees = 20, mtry = forest$mtry)),
  join_forests = task(join_forests(forest, fit, data = table),
                      randomForest::combine(classic, classic),
                      fit = withr::with_seed(2, random_forest(y ~ ., table, ntree = 20))),
  in_bag_counts = task(in_bag_counts(forest), simplify2array(ranger$inbag.counts)),
  tune_mtry = task(tune_mtry(forest, c(1, 3), 20, table), for (mtry in c(1, 3)) {
    ranger::ranger(x = x, y = table$y, num.trees = 20, mtry = mtry)
  }),
  tune_settings = task(tune_settings(forest, data = table)),
  survival_curves = task(survival_curves(fit, utils::head(table, 100L), times = 1:20), fit = {
    random_forest(x, survival::Surv(rank(table$y), seq_len(nrow(x)) %% 3L > 0L), ntree = 20)
  }),
  variable_importance = task(variable_importance(forest, table)),
  "variable_importance: tree" = task(variable_importance(tree, table)),
  partial_dependence = task(partial_dependence(forest, table, "x2", grid = 20),
                            pdp::partial(ranger, "x2", train = x, grid.resolution = 20)),
  shap_values = task(shap_values(forest, table[1:50, ])),
  proximity = task(proximity(forest, some, FALSE), predict(classic, some, proximity = TRUE)),
  outlier_scores = task(outlier_scores(fit), randomForest::outlier(unclass(fit)),
                        fit = proximity(forest, some, FALSE)),
  impute_missing = task(impute_missing(gaps, NULL, rounds = 1, ntree = 10),
                        if (nrow(gaps) <= 2000L) {
                          randomForest::rfImpute(gaps, table$y, iter = 1, ntree = 10)
                        } else {
                          stop("Its matrix of proximities would take gigabytes.")
                        })
)

boost_tasks <- list(
  "boost: fit" = task(fifty_rounds(y ~ ., table), light_boost(data.matrix(x), table$y)),
  "boost: fit classes" = task(fifty_rounds(y ~ ., table), light_boost(data.matrix(x), table$y), NA),
  "boost: matrix" = task(fifty_rounds(x = numbers, y = table$y), light_boost(numbers, table$y)),
  "boost: sparse" = task(fifty_rounds(x = sparse, y = table$y), light_boost(sparse, table$y)),
  "boost: median" = task(fifty_rounds(y ~ ., table, loss = "absolute"),
                         light_boost(data.matrix(x), table$y, objective = "l1")),
  "boost: survival" = task(fifty_rounds(by_time, lives)),
  "boost: no settings" = task(boosted_trees(y ~ ., table), classes = NA),
  "boost: predict" = task(predict(boosted, table), predict(booster, data.matrix(x)), NA),
  "boost: one row" = task(predict(boosted, row), predict(booster, numbers[1L, , drop = FALSE])),
  "boost: shap_values" = task(shap_values(boosted, some),
                              predict(booster, numbers[seq_len(nrow(some)), ], type = "contrib")),
  "boost: variable_importance" = task(variable_importance(boosted, table), classes = NA),
  "boost: partial_dependence" = task(partial_dependence(boosted, table, "x2", grid = 20)),
  "boost: cross_validate" = task(cross_validate(boosted, table, folds = 3)),
  "boost: print" = task(print(boosted), classes = NA),
  "boost: plot" = task(plot(boosted)),
  "boost: to_sql" = task(to_sql(boosted))
)

interface_tasks <- list(
  "plot: assess" = task(plot(fit), classes = NA, fit = assess(tree, table)),
  "plot: shap_values" = task(plot(fit), fit = shap_values(boosted, some)),
  "autoplot: tree" = task(print(ggplot2::autoplot(tree))),
  "parsnip: tree" = task(
    predict(parsnip::fit(parsnip::decision_tree("regression", "coppice"), y ~ ., table), table),
    predict(parsnip::fit(parsnip::decision_tree("regression", "rpart"), y ~ ., table), table)
  ),
  "parsnip: forest" = task(
    predict(parsnip::fit(parsnip::rand_forest("regression", "coppice", forest$mtry, 50), y ~ .,
                         table), table),
    predict(parsnip::fit(parsnip::rand_forest("regression", "ranger", forest$mtry, 50), y ~ .,
                         table), table)
  ),
  parsnip_fit = task(parsnip_fit(y ~ ., table, fitter = "cart")),
  "mlr3: tree" = task(mlr3::lrn("regr.coppice_cart")$train(mlr3_task)$predict(mlr3_task),
                      mlr3::lrn("regr.rpart")$train(mlr3_task)$predict(mlr3_task)),
  "caret: tree" = task(caret::train(x, table$y, caret_model("cart"), trControl = three_folds),
                       caret::train(x, table$y, "rpart", trControl = three_folds))
)

purity <- function(counts) sum(counts^2 / rowSums(counts), na.rm = TRUE) / sum(counts)

three <- c("fit", "predict", "print")
method_list <- c(
  method_tasks("c45", quote(c45(y ~ ., table)), quote(C50::C5.0(x, table$y)), NA, quote(x),
               c("fit", "predict", "one row")),
  method_tasks("c45", quote(c45(y ~ ., table)), NULL, NA, uses = c("print", "summary", "plot")),
  method_tasks("inference_tree", quote(inference_tree(y ~ ., table)),
               quote(partykit::ctree(y ~ ., table)), NA, uses = c("fit", "predict", "one row")),
  method_tasks("inference_tree", quote(inference_tree(y ~ ., table)), NULL, NA,
               uses = c("print", "plot")),
  method_tasks("optimal_tree", quote(optimal_tree(y ~ ., table, maxdepth = 2, time_limit = 10)),
               NULL, NA, uses = three),
  method_tasks("id3", quote(id3(y ~ ., table)), NULL, NA, uses = three),
  method_tasks("chaid", quote(chaid(y ~ ., table)), NULL, NA, uses = three),
  method_tasks("reptree", quote(reptree(y ~ ., table)), uses = "fit"),
  method_tasks("random_tree", quote(random_tree(y ~ ., table)), NULL, NA, uses = "fit"),
  method_tasks("stump", quote(stump(y ~ ., table)),
               quote(rpart::rpart(y ~ ., table, control = stump_control)), NA, uses = "fit"),
  method_tasks("relevance_tree", quote(relevance_tree(y ~ ., table, relevance = purity)),
               NULL, NA, uses = "fit"),
  method_tasks("adtree", quote(adtree(y ~ ., table)), NULL, 2L),
  method_tasks("m5", quote(m5(y ~ ., table)), quote(Cubist::cubist(x, table$y)), 0L, quote(x),
               c("fit", "predict", "one row")),
  method_tasks("m5", quote(m5(y ~ ., table)), uses = c("print", "plot")),
  method_tasks("cart_lines", quote(cart_lines(y ~ ., table)), uses = three),
  method_tasks("lmt", quote(lmt(y ~ ., table)), NULL, NA, uses = three),
  method_tasks("nbtree", quote(nbtree(y ~ ., table)), NULL, NA, uses = three),
  method_tasks("prim_boxes", quote(prim_boxes(y ~ ., table))),
  method_tasks("mars_splines", quote(mars_splines(y ~ ., table)), quote(earth(y ~ ., table)))
)

tasks <- c(tree_tasks, forest_tasks, boost_tasks, interface_tasks, method_list)

timed <- unlist(lapply(tasks, function(task) all.names(task$ours)))
untimed <- setdiff(getNamespaceExports("coppice"), timed)
if (length(untimed) > 0L) stop("No task times ", toString(untimed))
