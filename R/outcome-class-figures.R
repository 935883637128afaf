# The figures and tables by which predictions of classes are judged: see outcome-measures.R.

# Probabilities are raised to this, or one sure mistake would make the log loss infinite.
least_probability <- 1e-15

prepare_classes <- function(predictions) {
  predictions$confusion <- confusion_matrix(predictions)
  predictions$areas <- class_areas(predictions)
  predictions
}

observed_probability <- function(predictions) {
  predictions$prob[cbind(seq_along(predictions$observed), as.integer(predictions$observed))]
}

is_right <- function(predictions) {
  as.integer(predictions$observed) == as.integer(predictions$predicted)
}

# Half the sum over the classes, which for two is the usual squared error of one probability.
brier_figure <- function(predictions) {
  given <- observed_probability(predictions)
  mean_figure((pmax(rowSums(predictions$prob^2) - given^2, 0) + (1 - given)^2) / 2, predictions)
}

log_loss_figure <- function(predictions) {
  mean_figure(-log(pmax(observed_probability(predictions), least_probability)), predictions)
}

accuracy_figure <- function(predictions) mean_figure(is_right(predictions), predictions)

balanced_accuracy_figure <- function(predictions) {
  confusion <- confusion_matrix(predictions)
  totals <- unname(rowSums(confusion))
  recalls <- unname(diag(confusion)) / totals
  class <- predictions$observed
  list(value = mean(recalls, na.rm = TRUE), influence = function() {
    (is_right(predictions) - recalls[class]) / totals[class] / sum(totals > 0)
  })
}

kappa_figure <- function(predictions) {
  confusion <- confusion_matrix(predictions)
  observed <- unname(rowSums(confusion)) / sum(confusion)
  predicted <- unname(colSums(confusion)) / sum(confusion)
  by_chance <- sum(observed * predicted)
  accuracy <- accuracy_figure(predictions)
  kappa <- (accuracy$value - by_chance) / (1 - by_chance)
  list(value = kappa, influence = function() {
    on_chance <- predicted[predictions$observed] + observed[predictions$predicted] - 2 * by_chance
    (accuracy$influence() - (1 - kappa) * on_chance / sum(confusion)) / (1 - by_chance)
  })
}

auc_figure <- function(predictions) class_areas(predictions)$auc

pr_auc_figure <- function(predictions) class_areas(predictions)$pr_auc

confusion_matrix <- function(predictions) {
  if (!is.null(predictions$confusion)) {
    return(predictions$confusion)
  }
  classes <- levels(predictions$observed)
  n <- length(classes)
  cell <- as.integer(predictions$observed) + n * (as.integer(predictions$predicted) - 1L)
  structure(sum_by(predictions$weights, cell, n^2), dim = c(n, n), class = "table",
            dimnames = list(observed = classes, predicted = classes))
}

# The figures `auc` and `pr_auc`, each with its value `by_class`. They are means over the classes,
# but of two classes only the rarer one's precision says much.
class_areas <- function(predictions) {
  if (!is.null(predictions$areas)) {
    return(predictions$areas)
  }
  totals <- class_totals(predictions$observed, predictions$weights)
  present <- which(totals > 0)
  counted <- if (length(present) == 2L) rev(present)[which.min(rev(totals[present]))] else present
  empty <- list(by_class = NA * totals, sums = 0, n = 0)
  areas <- list(auc = empty, pr_auc = empty)
  for (k in if (length(present) > 1L) present) {
    found <- ranking_areas(predictions, k)
    for (name in names(areas)[!is.nan(c(found$auc$value, found$pr_auc$value))]) {
      areas[[name]]$by_class[k] <- found[[name]]$value
      if (name == "pr_auc" && !k %in% counted) next
      areas[[name]]$sums <- areas[[name]]$sums + c(found[[name]]$value, found[[name]]$influence)
      areas[[name]]$n <- areas[[name]]$n + 1
    }
  }
  lapply(areas, function(area) {
    list(value = area$sums[1L] / area$n, by_class = area$by_class,
         influence = function() rep_len(area$sums[-1L], length(predictions$observed)) / area$n)
  })
}

# The areas of class `k` against the rest: see src/explain/ranking.h. Each fold has a model of its
# own, whose probabilities cannot be ranked against another's, so the AUC pairs rows within a fold.
ranking_areas <- function(predictions, k) {
  scores <- as.double(predictions$prob[, k])
  folds <- predictions$fold %||% rep(1L, length(scores))
  cpp_ranking_areas(list(
    scores = scores, descending = order(scores, decreasing = TRUE, method = "radix"),
    is_positive = as.integer(unclass(predictions$observed) == k),
    weights = prediction_weights(predictions), folds = folds, n_folds = max(folds)
  ))
}

class_tables <- function(predictions) {
  confusion <- confusion_matrix(predictions)
  areas <- class_areas(predictions)
  share_of <- function(totals) unname(ifelse(totals > 0, diag(confusion) / totals, NA_real_))
  by_class <- new_data_frame(list(
    class = rownames(confusion), n = unname(rowSums(confusion)),
    accuracy = share_of(rowSums(confusion)), precision = share_of(colSums(confusion)),
    auc = areas$auc$by_class, pr_auc = areas$pr_auc$by_class
  ))
  list(confusion = confusion, by_class = by_class, calibration = calibration_table(predictions))
}

# Narrower at the ends, where the probabilities of a rare class lie.
calibration_breaks <- c(0, 0.01, 0.02, 0.05, 1:9 / 10, 0.95, 0.98, 0.99, 1)

# For each class and range of its probability, the mean probability beside the share observed.
calibration_table <- function(predictions) {
  prob <- predictions$prob
  weights <- prediction_weights(predictions)
  n_bins <- length(calibration_breaks) - 1L
  sums <- lapply(seq_len(ncol(prob)), function(k) {
    bin <- findInterval(prob[, k], calibration_breaks, all.inside = TRUE)
    rowsum(weights * cbind(1, prob[, k], unclass(predictions$observed) == k), bin + n_bins * k)
  })
  sums <- do.call(rbind, sums)
  sums <- sums[sums[, 1L] > 0, , drop = FALSE]
  cell <- as.integer(rownames(sums)) - 1L
  sums <- unname(sums)
  new_data_frame(list(
    class = as_classes(cell %/% n_bins, levels(predictions$observed)),
    from = calibration_breaks[cell %% n_bins + 1L], to = calibration_breaks[cell %% n_bins + 2L],
    n = sums[, 1L], predicted = sums[, 2L] / sums[, 1L], observed = sums[, 3L] / sums[, 1L]
  ))
}
