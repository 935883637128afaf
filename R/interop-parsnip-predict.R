# The types of prediction of the engines for tidymodels, in the forms that parsnip wants.

# A call of predict() with more arguments in `...`, and the function that reshapes its result.
parsnip_prediction <- function(post, ...) {
  list(pre = NULL, post = post, func = c(fun = "predict"),
       args = list(object = quote(object$fit), newdata = quote(new_data), ...))
}

# For a type that needs more than one call's result. `post` gets a list of the values of `...`,
# which are evaluated among the arguments of parsnip's predict().
parsnip_values <- function(post, ...) {
  list(pre = NULL, post = post, func = c(fun = "list"), args = list(...))
}

# The types that the fitting function `name` has in a mode.
parsnip_predictions <- function(name, mode) {
  is_forest <- name == "random_forest"
  quantiles <- if (is_forest) {
    parsnip_prediction(as_quantiles, type = "quantile",
                       quantiles = quote(object$spec$quantile_levels))
  } else {
    parsnip_prediction(as_quantiles)
  }
  c(list(raw = parsnip_prediction(NULL)), switch(mode,
    regression = c(list(numeric = parsnip_prediction(as_columns)), if (is_forest) {
      list(quantile = quantiles,
           pred_int = parsnip_prediction(as_bounds, type = "interval", level = quote(level)),
           conf_int = parsnip_values(as_confidence_bounds, level = quote(level),
                                     fit = quote(predict(object$fit, new_data)),
                                     se = quote(predict(object$fit, new_data, type = "se")),
                                     std_error = quote(std_error)))
    }),
    classification = list(class = parsnip_prediction(as_columns, type = "class"),
                          prob = parsnip_prediction(as_columns, type = "prob")),
    "quantile regression" = list(quantile = quantiles),
    "censored regression" = c(list(
      time = parsnip_prediction(as_restricted_means, type = "survival"),
      survival = parsnip_values(
        as_survival_tables, times = quote(eval_time),
        survival = quote(predict(object$fit, new_data, type = "survival", times = eval_time))
      )
    ), if (name == "boosted_trees") {
      list(linear_pred = parsnip_values(as_linear_predictor, options = quote(list(...)),
                                        link = quote(predict(object$fit, new_data, type = "link"))))
    })
  ))
}

# parsnip names the columns of a table after those of the matrix: one for each class or response.
as_columns <- function(prediction, object) {
  if (!is.matrix(prediction)) {
    return(unname(prediction))
  }
  as_tidy_table(as.data.frame(`rownames<-`(prediction, NULL)))
}

as_quantiles <- function(prediction, object) {
  values <- unname(as.matrix(prediction))
  tibble::tibble(.pred_quantile = hardhat::quantile_pred(values, object$spec$quantile_levels))
}

as_bounds <- function(prediction, object) {
  as_tidy_table(list(.pred_lower = unname(prediction[, "lower"]),
                     .pred_upper = unname(prediction[, "upper"])))
}

as_confidence_bounds <- function(values, object) {
  margin <- stats::qnorm((1 + check_number(values$level, 0, 1, "level")) / 2) * values$se
  bounds <- as_bounds(cbind(lower = values$fit - margin, upper = values$fit + margin))
  if (isTRUE(values$std_error)) bounds$.std_error <- values$se
  bounds
}

# The area under each curve, which is 1 up to the first of the times that name the columns.
as_restricted_means <- function(survival, object) {
  times <- as.double(colnames(survival))
  c(times[1L] + survival[, -length(times), drop = FALSE] %*% diff(times))
}

as_survival_tables <- function(values, object) {
  as_tidy_table(list(.pred = lapply(seq_len(nrow(values$survival)), function(i) {
    as_tidy_table(list(.eval_time = values$times, .pred_survival = unname(values$survival[i, ])))
  })))
}

as_linear_predictor <- function(values, object) {
  if (check_flag(values$options$increasing %||% TRUE, "increasing")) -values$link else values$link
}

# parsnip names the class of a fit after that of the engine's model.
#' @rawNamespace S3method(parsnip::multi_predict, "_coppice_boosted", predict_by_rounds)
predict_by_rounds <- function(object, new_data, type = NULL, trees = NULL, ...) {
  fit <- check_boosted(object$fit)
  # A validation table may have stopped the run before the number of rounds that was asked for.
  most <- max(fit$ntree, fit$origin$settings$ntree)
  trees <- trees %||% fit$ntree
  if (length(trees) == 0L) abort_argument("trees", "must have at least one number.")
  trees <- sort(vapply(trees, check_count, 0L, 1, most, "trees"))
  rows <- if (!is.null(fit[["parsnip_data"]])) model_rows(fit, fit$parsnip_data, globalenv())
  tables <- lapply(trees, function(ntree) {
    object$fit <- first_rounds(fit, ntree, rows)
    predict(object, new_data, type = type, ...)
  })
  # Survival is already a table for each row, with a line for each time.
  is_nested <- is.list(tables[[1L]][[".pred"]])
  lines <- if (is_nested) unlist(lapply(tables, `[[`, ".pred"), recursive = FALSE) else tables
  n_times <- if (is_nested && length(lines) > 0L) nrow(lines[[1L]]) else 1L
  n_rows <- nrow(tables[[1L]])
  stacked <- tibble::tibble(trees = rep(trees, each = n_rows * n_times),
                            vctrs::vec_rbind(!!!lines))
  owners <- rep(seq_len(n_rows), each = n_times, times = length(trees))
  as_tidy_table(list(.pred = vctrs::vec_split(stacked, owners)$val))
}
