#' Bump hunting with the patient rule induction method
#'
#' Finds the groups of rows in which the response is unusually high or low, such as the days with
#' the most ozone (Friedman and Fisher, 1999). Each group is a *box*: a rule that sets bounds on a
#' few predictors. A box's *support* is the share of the rows that it holds. Use this method to find
#' the extremes, and a tree to describe all the rows. [coppice-glossary] defines the terms.
#'
#' @section The steps:
#' 1. **Peeling** starts from all rows, and keeps taking off the thin slice that
#'    improves the mean most for each unit of weight lost. A slice is one end of
#'    a number or ordered factor, the worst levels of an unordered factor, the
#'    rows in which a predictor is missing, or those in which it is not. Equal
#'    values are never parted. The boxes on the way are the *trajectory*.
#' 2. **Choosing.** Cross-validation repeats the peeling, to estimate the mean
#'    of new rows in a box of each size. The choice is the largest box that no
#'    smaller one beats by `se` of its standard errors.
#' 3. **Simplifying** drops a bound if the rows that it alone keeps out are not
#'    clearly worse than the box: by a one-sided test at 5%, divided by twice
#'    the number of predictors. One bound always stays.
#' 4. **Pasting** moves bounds out again, a slice at a time, while that does not
#'    make the mean worse.
#' 5. **Covering** sets the box's rows aside and starts again. It ends when the
#'    choice is not to peel, or the box is no better than the mean of all rows.
#'
#' A row belongs to the first box that holds it. A box that bounds a predictor
#' admits rows that lack it only if some of its training rows did, and then its
#' rule says so.
#'
#' A factor of 16 or more levels is peeled in the order of its levels' scores: see
#' [many-levels]. The `trajectory` then counts the rows by the scores that they
#' were fitted with, and `boxes` by their levels.
#'
#' @inheritParams mars_splines
#' @param direction Whether to seek `"high"` or `"low"` means. With two classes,
#'   the mean is the share of the second.
#' @param maxboxes The most boxes to find.
#' @param minbucket The fewest rows in a box. By default 2% of the rows, and at
#'   least 7.
#' @param peel,paste The share of a box's weight in one slice. `paste = 0` turns
#'   pasting off.
#' @param xval The number of folds, or a fold for each row. With 0 the choice
#'   rests on the training means, which favours small boxes.
#' @param se How many standard errors better a smaller box must be to be chosen in step 2. Smaller
#'   values give smaller, more extreme boxes.
#' @param support To choose for yourself: for the first box, the second and so
#'   on, the share of all the weight at which to stop peeling, or `NA` to leave
#'   that box to cross-validation. The nearest point of the trajectory is taken,
#'   and then simplified and pasted.
#' @param simplify Whether to drop redundant bounds.
#' @return A list of class `coppice_prim`, with:
#'
#'   * `boxes`: a row for each box, and a last one numbered 0 for the rows in none, with their
#'     number `n`, their share of the weight `support`, and their `mean`. These means are of the
#'     training rows, and so are more extreme than those of new rows will be.
#'   * `trajectory`: a row for each `step` in the peeling of each `box`, with
#'     the `variable` that was peeled, `n`, `support`, `mean`, the mean of the
#'     held-out rows `cv_mean`, its standard error `se`, and whether the step
#'     was `chosen`. A last peeling that gave no box is included.
#'   * `where`: the box of each training row.
#' @references Friedman, J. H. and Fisher, N. I. (1999). Bump hunting in
#'   high-dimensional data. *Statistics and Computing*, 9, 123-143.
#' @seealso [predict.coppice_prim()], [plot.coppice_prim()]
#' @examples
#' set.seed(1)
#' fit <- prim_boxes(Ozone ~ ., airquality)
#' fit
#'
#' # A larger first box, and the days with least ozone
#' update(fit, support = 0.4)
#' update(fit, direction = "low")
#' @export
prim_boxes <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                       direction = "high", maxboxes = 10, minbucket = NULL, peel = 0.05,
                       paste = 0.01, xval = 10, se = 2, support = NULL, simplify = TRUE, ...,
                       counts = NULL, threads = NULL) {
  check_dots_empty(...)
  control <- list(
    direction = check_choice(direction, c("high", "low")),
    maxboxes = check_count(maxboxes, min = 1),
    minbucket = if (!is.null(minbucket)) floor(check_number(minbucket, min = 0)),
    peel = check_number(peel, min = 0.001, max = 0.5),
    paste = check_number(paste, min = 0, max = 0.5),
    xval = check_xval(xval), se = check_number(se, min = 0, max = 100),
    support = check_support(support, maxboxes), simplify = check_flag(simplify)
  )
  execution <- new_execution(threads, "Peeling boxes")
  request <- new_request("prim_boxes", match.call())
  rows <- read_rows(request)
  if (length(xval) > 1L) {
    # These belong to the rows, so a refit must take its share of them.
    rows$folds <- rows$origin$vectors$folds <- number_fold_labels(xval, rows)
    request$settings$xval <- NULL
  }
  settings <- prim_settings(control, rows)

  fit_with_level_scores(rows, execution = execution, function(rows) {
    new_model(find_boxes(rows, control, settings, execution), rows, request, "coppice_prim")
  })
}

find_boxes <- function(rows, control, settings, execution) {
  y <- own_copy(rows$y)
  target <- prim_target(y, rows, control$direction)
  input <- list(table = rows$scored_table, weights = relative_weights(rows), counts = rows$counts,
                target = target$values)
  n_faces <- 2 * max(1L, length(rows$schema$names) - sum(lengths(rows$level_scores) == 0L))
  settings$least_t <- stats::qnorm(0.05 / n_faces, lower.tail = FALSE)

  rounds <- cpp_prim(input, settings, execution)

  faces <- lapply(rounds, function(round) with_level_faces(round$faces, rows))
  faces <- faces[lengths(lapply(faces, `[[`, "cut")) > 0L]
  where <- cpp_prim_find(faces, rows$table, execution)
  # A box that was found on scores with rows left out may hold no row by its levels' own scores.
  n_boxes <- match(0L, c(tabulate(take_weighted(where, rows), length(faces)), 0L)) - 1L
  faces <- faces[seq_len(n_boxes)]
  where[where > n_boxes] <- 0L
  rounds <- utils::head(rounds, n_boxes + 1L)
  fields <- c(
    box_components(where, length(faces), y, target$class, input),
    list(trajectory = trajectory_table(rounds, length(faces), target,
                                       rows$schema$names, control),
         faces = faces, where = where, y = y, target_class = target$class,
         control = control)
  )
  if (is.null(rows$counts)) fields$trajectory$n <- as.integer(fields$trajectory$n)
  fields$spread <- response_range(rows)
  fields$level_scores <- rows$level_scores
  if (length(faces) == 0L) fields$no_box <- why_no_box(fields$trajectory, rows, settings)
  fields
}

# Rewrites the bounds on a factor's score as one face that excludes levels.
with_level_faces <- function(faces, rows) {
  scores <- scores_by_variable(rows)
  side <- prim_sides[faces$side]
  is_scored <- lengths(scores)[faces$variable] > 0L & side %in% c("low", "high")
  if (!any(is_scored)) {
    return(faces)
  }
  sizes <- lengths(rows$schema$levels)[faces$variable] * (side == "levels")
  excluded <- split(faces$excluded, factor(rep(seq_along(side), sizes), seq_along(side)))
  is_first <- is_scored & !duplicated(faces$variable * is_scored)
  for (i in which(is_first)) {
    own <- faces$variable == faces$variable[i]
    score <- scores[[faces$variable[i]]]
    is_out <- score < max(faces$cut[own & side == "low"], -Inf) |
      score >= min(faces$cut[own & side == "high"], Inf)
    excluded[[i]] <- as.integer(replace(is_out, is.na(score), any(own & side == "missing")))
  }
  faces$side[is_first] <- match("levels", prim_sides)
  faces <- lapply(faces[c("variable", "side", "cut", "margin")], `[`, is_first | !is_scored)
  c(faces, list(excluded = unlist(excluded, use.names = FALSE)))
}

why_no_box <- function(trajectory, rows, settings) {
  supports <- trajectory$support[-1L]
  why_nothing_to_fit(rows) %||% if (length(supports) == 0L) {
    paste0("any slice would leave fewer than ", count_of(settings$minbucket, "row"),
           ". `minbucket = 1` allows smaller boxes.")
  } else {
    cause <- if (is.na(settings$support[1L])) {
      "none is clearly better than all the rows"
    } else {
      "none was left at the `support` that was given"
    }
    paste0(cause, ". `support = ", signif(supports[which.min(abs(supports - 0.2))], 3L),
           ", paste = 0` gives one all the same.")
  }
}

# In the order of the core's enumeration.
prim_sides <- c("low", "high", "levels", "missing", "observed")

check_support <- function(support, maxboxes) {
  is_blank <- is.null(support) || is.atomic(support) && all(is.na(support))
  if (!is_blank && (!is.numeric(support) || any(support <= 0 | support > 1, na.rm = TRUE))) {
    abort_argument("support", "must be shares above 0 and at most 1, or NA.")
  }
  if (length(support) > maxboxes) {
    abort_argument("support", "has more values than `maxboxes` allows boxes.")
  }
  as.double(support)
}

# What the core maximises: the response is origin + sign * values.
prim_target <- function(y, rows, direction) {
  class <- NULL
  if (is.factor(y)) {
    candidates <- if (nlevels(y) > 2L) {
      present_classes(y, case_weights(rows))
    } else {
      nlevels(y)
    }
    if (length(candidates) > 2L) {
      abort_response(rows, "has ", length(candidates), " classes, but PRIM ",
                     "takes two. Set one against the rest, as in ",
                     "`y == \"a\" ~ .`.")
    }
    class <- max(candidates)
    y <- as.double(as.integer(y) == class)
  }
  # The response is centred on its median. Subtracting the mean would round whole numbers.
  values <- take_weighted(y, rows)
  middle <- (length(values) + 1L) %/% 2L
  origin <- sort.int(values, partial = middle)[middle]
  sign <- if (direction == "high") 1 else -1
  list(values = sign * (y - origin), origin = origin, sign = sign, class = class)
}

prim_settings <- function(control, rows) {
  n_rows <- sum(take_weighted(row_counts(rows), rows))
  control$minbucket <- control$minbucket %||% max(7, ceiling(n_rows / 50))
  c(control, core_folds(rows, rows$folds %||% control$xval))
}

# The row of the table of boxes for each box number.
box_rows <- function(where, n_boxes) replace(where, where == 0L, n_boxes + 1L)

box_components <- function(where, n_boxes, y, target_class, input) {
  weights <- input$weights %||% rep(1, length(y))
  row <- box_rows(where, n_boxes)
  n <- n_boxes + 1L
  weight <- sum_by(weights, row, n)
  if (is.factor(y)) {
    cell <- row + n * (as.integer(y) - 1L)
    prob <- matrix(sum_by(weights, cell, n * nlevels(y)), n) / weight
    mean <- prob[, target_class]
  } else {
    prob <- NULL
    mean <- sum_by(weights * y, row, n) / weight
  }
  sizes <- if (is.null(input$counts)) {
    tabulate(row[weights > 0], n)
  } else {
    sum_by(input$counts * (weights > 0), row, n)
  }
  boxes <- list(box = c(seq_len(n_boxes), 0L), n = sizes,
                support = weight / sum(weight), mean = mean)
  list(boxes = new_data_frame(boxes), prob = prob)
}

trajectory_table <- function(rounds, n_boxes, target, names, control) {
  unscale <- function(x) target$origin + target$sign * x
  n_steps <- lengths(lapply(rounds, `[[`, "n"))
  box <- rep(seq_along(rounds), n_steps)
  step <- sequence(n_steps) - 1L
  variable <- rep(NA_character_, length(step))
  variable[step > 0L] <- names[gather(rounds, "variable")]
  has_folds <- !identical(control$xval, 0L)
  new_data_frame(list(
    box = box, step = step, variable = variable, n = gather(rounds, "n"),
    support = gather(rounds, "weight") / rounds[[1L]]$weight[1L],
    mean = unscale(gather(rounds, "mean")),
    cv_mean = unscale(gather(rounds, "estimate")) + if (has_folds) 0 else NA,
    se = gather(rounds, "error"),
    chosen = step == gather(rounds, "step")[box] & box <= n_boxes
  ))
}
