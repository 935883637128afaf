#' How alike a forest finds each pair of rows
#'
#' The proximity of two rows is the share of a forest's trees in which they
#' reach the same leaf. A forest without a response gives one for any table: see
#' [random_forest()].
#'
#' `outlier_scores()` is Breiman's measure of how far a row lies from the others
#' of its class: one over the sum of its squared proximities to them (itself
#' included), less the class's median, over the class's [mad()]. Scores above 10
#' deserve a look. If that spread is zero, the mean absolute deviation is used.
#'
#' `plot()` draws a map on which rows of high proximity lie close together. It uses classical
#' scaling, as [cmdscale()] does, with one minus the proximity as the squared distance.
#'
#' @param fit A forest from [random_forest()].
#' @param data The rows to compare. By default the training rows.
#' @param out_of_bag Whether a pair counts only the trees that saw neither row, and gets 0 if there
#'   are none. That is the default for the training rows, because a tree that has seen two rows
#'   tends to put them together whenever their responses agree.
#' @param x What `proximity()` returned.
#' @param classes A label for each row. By default, the classes of the training
#'   rows, and for any other rows one class.
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots]. Otherwise it must be
#'   empty.
#' @inheritParams cart
#' @return `proximity()` gives a symmetric matrix with ones on its diagonal. It
#'   takes 8 bytes for each pair, and is refused beyond the option
#'   `coppice.max_bytes`. `outlier_scores()` gives a number for each row, and
#'   `plot()` the rows' two coordinates, invisibly.
#' @examples
#' set.seed(1)
#' forest <- random_forest(Species ~ ., iris, threads = 2)
#' near <- proximity(forest, threads = 2)
#' near[c(1, 2, 51), c(1, 2, 51)]
#' head(sort(outlier_scores(near), decreasing = TRUE))
#'
#' unsupervised <- random_forest(~ . - Species, iris, threads = 2)
#' plot(proximity(unsupervised, threads = 2), classes = iris$Species)
#' @export
proximity <- function(fit, data = NULL, out_of_bag = NULL, threads = NULL, ...) {
  check_dots_empty(...)
  fit <- check_forest(fit)
  execution <- new_execution(threads, "Comparing rows")
  if (is.null(data)) {
    check_proximity_size(fit, check_count(fit$n_rows))
    own <- forest_rows(fit, NULL, parent.frame())
  } else {
    own <- forest_rows_among(fit, data, parent.frame())
  }
  out_of_bag <- check_flag(out_of_bag %||% !is.null(own), "out_of_bag")
  if (out_of_bag && is.null(own)) {
    abort_argument("out_of_bag", "needs the forest's training rows as `data`.")
  }
  if (out_of_bag) check_some_out_of_bag(fit)
  rows <- own %||% read_newdata(fit$schema, data, "data")
  check_proximity_size(fit, rows$table$n_rows)

  # Setting attributes one by one spares a copy of the matrix.
  near <- cpp_proximity(as_ensemble(fit), rows$table,
                        if (out_of_bag) training_set(fit, rows$table), execution)
  dimnames(near) <- rep(list(row_labels(rows)), 2L)
  if (is.factor(own$y) && !isTRUE(fit$unsupervised)) attr(near, "classes") <- own$y
  class(near) <- c("coppice_proximity", class(near))
  near
}

check_proximity_size <- function(fit, n_rows) {
  check_fits_in_memory(8 * n_rows * (n_rows + 1.5 * length(fit$trees$n_leaves)),
                       paste("The proximity of", count_of(n_rows, "row")))
}

#' @export
print.coppice_proximity <- function(x, digits = 3L, ...) {
  shown <- seq_len(min(nrow(x), 6L))
  writeLines(paste0("Proximity of ", count_of(nrow(x), "row"),
                    if (nrow(x) > length(shown)) ", of which the first", ":"))
  print(x[shown, shown, drop = FALSE], digits = digits, ...)
  invisible(x)
}

#' @rdname proximity
#' @export
outlier_scores <- function(x, classes = NULL) {
  classes <- proximity_classes(x, classes)
  scores <- stats::setNames(numeric(nrow(x)), rownames(x))
  groups <- rep_len(as.integer(classes %||% 1L), nrow(x))
  squares <- cpp_group_squares(x, groups)
  for (rows in split(seq_along(scores), groups)) {
    remoteness <- 1 / squares[rows]
    excess <- remoteness - stats::median(remoteness)
    spread <- stats::mad(remoteness)
    if (!isTRUE(spread > 0)) spread <- mean(abs(excess))
    scores[rows] <- ifelse(excess == 0, 0, excess / spread)
  }
  scores
}

# A factor, or NULL if the rows are of one class.
proximity_classes <- function(x, classes) {
  if (!is.matrix(x) || !is.numeric(x) || nrow(x) != ncol(x) || is.na(sum(x))) {
    abort_argument("x", "must be a matrix from `proximity()`.")
  }
  classes <- check_row_labels(classes %||% attr(x, "classes"), nrow(x), "classes")
  if (!is.null(classes)) as.factor(classes)
}

#' @rdname proximity
#' @export
plot.coppice_proximity <- function(x, classes = NULL, ...) {
  table <- plot_chart(proximity_chart(x, classes), list(...))
  invisible(`rownames<-`(cbind(table$first, table$second), rownames(x)))
}

proximity_chart <- function(x, classes) {
  classes <- proximity_classes(x, classes)
  if (nrow(x) == 0L) abort_argument("x", "has no rows to draw.")
  places <- unname(scaling_coordinates(x))
  table <- data.frame(first = places[, 1L], second = places[, 2L])
  table$class <- classes
  panel <- new_panel(
    new_axis("First coordinate"), new_axis("Second coordinate"), asp = 1,
    new_mark("point", table$first, table$second, series = classes %||% 1L,
             cex = point_sizes(nrow(table)))
  )
  # Open symbols, since the rows of a class often lie on top of each other.
  new_chart(list(panel), table, series_key(if (!is.null(classes)) quote_labels(levels(classes)),
                                           "point", pch = c(1L, 2L, 0L, 5L, 6L, 3L, 4L)))
}

# The two leading eigenvectors of the doubly centred matrix. cmdscale() finds
# them all, in cubic time; here they are sought in a block Krylov space.
scaling_coordinates <- function(near, n_steps = 20L, width = 3L) {
  n <- nrow(near)
  centre <- function(x) x - rep(colMeans(x), each = n)
  multiply <- function(x) centre(near %*% centre(x)) / 2
  if (n <= n_steps * width) {
    basis <- diag(n)
    images <- multiply(basis)
  } else {
    # A fixed start, which leaves R's random numbers alone.
    block <- sin(outer(seq_len(n)^2, seq_len(width)))
    basis <- images <- NULL
    for (step in seq_len(n_steps)) {
      whole <- qr.Q(qr(cbind(basis, block), tol = 0))
      fresh <- whole[, ncol(whole) - width + seq_len(width)]
      block <- multiply(fresh)
      basis <- cbind(basis, fresh)
      images <- cbind(images, block)
    }
  }
  small <- eigen(crossprod(basis, images), symmetric = TRUE)
  leading <- pmin(1:2, n)
  places <- basis %*% small$vectors[, leading, drop = FALSE] *
    rep(sqrt(pmax(small$values[leading], 0)), each = n)
  `rownames<-`(places, rownames(near))
}
