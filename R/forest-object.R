# Besides what ?random_forest lists, a forest has:
#   trees        as src/ensemble/packed.h lays them out, all end to end, with each
#                tree's sizes, `seeds` and `numbers`, and the `class_ratios`
#   y, weights   of the rows that trees are drawn from
#   oob_scores   those rows' out-of-bag numbers or probabilities
#   rows         where the rows stand in the user's table, if not all of it
#   fingerprint  a checksum of their predictors
#   incomplete   the predictors that had missing values
#   seed, control, sampling   from which more trees can be grown
# A forest joined from different data has only the trees.

new_forest <- function(input, call, keep_data) {
  unsupervised <- is.null(input$response)
  n_rows <- input$table$n_rows
  y <- if (unsupervised) {
    as_classes(rep(1:2, each = n_rows), c("real", "synthetic"))
  } else {
    any_response(input)
  }
  if (length(input$schema$names) == 0L && unsupervised) {
    abort_argument("formula", "names no variable.")
  }
  # Copies, since data.table can change the user's own vectors in place.
  fields <- list(
    y = y[seq_along(y)], unsupervised = unsupervised, seed = draw_seed(),
    fingerprint = cpp_fingerprint(input$table),
    incomplete = which(vapply(input$table$columns, function(x) {
      anyNA(unclass(x))
    }, NA, USE.NAMES = FALSE))
  )
  fields$weights <- rep(input$weights, 1L + unsupervised)
  if (is.unsorted(input$rows, strictly = TRUE) || input$rows[n_rows] > n_rows) {
    fields$rows <- input$rows
  }
  if (keep_data) fields$table <- table_rows(input$table, seq_len(n_rows))
  new_model(fields, input, call, "random_forest", "coppice_forest", levels(y))
}

check_forest <- function(fit, name = deparse(substitute(fit))) {
  check_model(fit, "coppice_forest", "a forest from `random_forest()`", name)
  if (length(fit$trees$class_ratios) != length(fit$schema$classes)) {
    abort_damaged("trees")
  }
  fit
}

wanted_trees <- function(seed, numbers, class_ratios) {
  list(seeds = rep(seed, length(numbers)), numbers = numbers,
       class_ratios = class_ratios)
}

# What the glue's read_forest_data() takes, given the user's rows.
training_set <- function(fit, table) {
  if (fit$unsupervised) {
    n_rows <- table$n_rows
    table$columns <- Map(function(x, j) {
      x[c(seq_len(n_rows), cpp_draw_rows(n_rows, fit$seed, j))]
    }, table$columns, seq_along(table$columns))
    table$n_rows <- 2L * n_rows
  }
  list(table = table, values = core_response(fit$y)$values,
       weights = fit[["weights"]], sampling = core_sampling(fit))
}

grow_forest <- function(fit, training, wanted, execution) {
  check_forest_size(fit, length(wanted$numbers))
  grown <- cpp_grow_forest(training, wanted,
                           c(fit$control, list(way = core_scan_way())), execution)
  fit$trees <- c(wanted, grown$trees)
  with_out_of_bag(fit, grown$out_of_bag)
}

check_forest_size <- function(fit, n_trees) {
  check_fits_in_memory(
    as.double(length(fit$y)) * (8 * length(fit$schema$classes) + n_trees / 8),
    paste("The out-of-bag votes of", count_of(n_trees, "tree"), "on",
          count_of(length(fit$y), "row"))
  )
}

with_out_of_bag <- function(fit, out_of_bag) {
  fit$ntree <- length(fit$trees$numbers)
  fit$mtry <- fit$control$mtry
  scores <- out_of_bag$scores
  scores[out_of_bag$n_votes == 0L, ] <- NA
  fit$oob_scores <- if (is.factor(fit$y)) scores else c(scores)
  fit$oob_times <- out_of_bag$n_votes
  fit$n_never_oob <- sum(out_of_bag$n_votes == 0L)

  weights <- fit[["weights"]] %||% rep(1, length(fit$y))
  has_vote <- out_of_bag$n_votes > 0L & weights > 0
  fit$oob_error <- if (any(has_vote)) {
    stats::weighted.mean(oob_residuals(fit)[has_vote]^2, weights[has_vote])
  } else {
    NA_real_
  }
  # The running sums may differ from the direct one in their last digits.
  fit$oob_errors <- replace(out_of_bag$errors, fit$ntree, fit$oob_error)
  fit$oob_errors[is.nan(fit$oob_errors)] <- NA
  if (is.factor(fit$y)) fit$confusion <- oob_confusion(fit, weights, has_vote)
  fit
}

oob_residuals <- function(fit) {
  if (is.factor(fit$y)) {
    as.double(most_probable(fit$oob_scores) != as.integer(fit$y))
  } else {
    fit$y - fit$oob_scores
  }
}

oob_confusion <- function(fit, weights, has_vote) {
  classes <- levels(fit$y)
  n <- length(classes)
  cells <- as.integer(fit$y) + n * (most_probable(fit$oob_scores) - 1L)
  counts <- matrix(sum_by(weights[has_vote], cells[has_vote], n^2), n,
                   dimnames = list(classes, classes))
  cbind(counts, class.error = 1 - diag(counts) / rowSums(counts))
}

# The forest's training rows, with their `row_names`, or NULL if they are not in `data`.
own_rows <- function(fit, data) {
  if (is.null(fit[["y"]])) {
    return(NULL)
  }
  is_training <- function(table) {
    table$n_rows == fit$n_rows &&
      identical(cpp_fingerprint(table), fit[["fingerprint"]])
  }
  # Unseen levels lie in rows that were not fitted, or else the check fails.
  table <- read_quietly(fit$schema, data)
  table$row_names <- as_source(data)$row_names
  rows <- fit[["rows"]] %||% seq_len(fit$n_rows)
  if (is_training(table)) {
    table
  } else if (max(rows) <= table$n_rows && is_training(table_rows(table, rows))) {
    table_rows(table, rows)
  }
}

# The training rows: from `data`, the forest itself, or its call.
training_table <- function(fit, data, caller) {
  check_has_out_of_bag(fit)
  if (is.null(data) && !is.null(fit[["table"]])) {
    return(fit$table)
  }
  source <- data %||% recall_predictors(fit, caller)
  table <- own_rows(fit, source)
  if (is.null(table)) {
    abort_data(if (is.null(data)) "The data in the forest's call" else "`data`",
               " is not what the forest was grown from. Give that as `data`.")
  }
  table
}

check_has_out_of_bag <- function(fit) {
  if (is.null(fit[["y"]])) {
    abort("This needs out-of-bag rows, which a forest joined from different ",
          "data or sampling does not have.", class = "coppice_error_model")
  }
}
