#' Print PRIM's boxes
#'
#' `print()` shows each box as a rule, with its support and mean. `summary()`
#' gives them as a table, beside the means that cross-validation expects.
#'
#' @param x,object A model from [prim_boxes()], or its summary.
#' @param digits The significant digits. Cuts have more where they need them.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` is a data frame with the
#'   columns of the model's `boxes`; the support and mean of all the boxes so
#'   far, `total_support` and `total_mean`; `cv_mean` and `se` at the chosen
#'   step, which is before simplifying and pasting; and the `rule`.
#' @examples
#' set.seed(1)
#' fit <- prim_boxes(Species == "versicolor" ~ ., iris)
#' fit
#' summary(fit)
#' @export
print.coppice_prim <- function(x, digits = 4L, ...) {
  digits <- check_count(digits, 1, 22)
  boxes <- check_prim(x)$boxes
  show <- function(values) format_sizes(values, digits, 10 * equation_tolerance(x, digits))
  cat("PRIM boxes with a ", x$control$direction, " ", describe_target(x), "\n",
      describe_rows(x), ", overall ", show(sum(boxes$support * boxes$mean)),
      "\n", sep = "")
  if (length(x$faces) == 0L) {
    writeLines(c("", describe_empty("box", x[["no_box"]]) %||% "No box stands out.",
                 describe_level_scores(x)))
    return(invisible(x))
  }
  titles <- sprintf(
    "%s: %s %s, support %s%% (%s)",
    ifelse(boxes$box > 0L, paste("Box", boxes$box), "The rest"),
    if (is.null(x$target_class)) "mean" else "share", show(boxes$mean),
    signif(100 * boxes$support, 3L), count_of(boxes$n, "row")
  )
  for (b in seq_along(x$faces)) {
    conditions <- format_box(x$faces[[b]], x$schema, digits)
    starts <- c(if (b == 1L) "if" else "else if", rep("and", length(conditions)))
    writeLines(c("", titles[b], sprintf("%9s %s", starts[seq_along(conditions)],
                                        conditions)))
  }
  writeLines(c("", titles[length(titles)], describe_level_scores(x)))
  invisible(x)
}

describe_target <- function(fit) {
  response <- term_label(fit$schema$response)
  if (is.null(fit$target_class)) {
    return(paste("mean of", response))
  }
  class <- quote_labels(fit$schema$classes[fit$target_class])
  if (class == "TRUE") {
    paste("share of", response)
  } else {
    paste("share of", response, "=", class)
  }
}

# What a box asks of each predictor that it bounds, in the form that
# branch_conditions() gives, and whether it takes missing and observed values.
box_conditions <- function(faces, schema) {
  variable <- unique(faces$variable)
  side <- prim_sides[faces$side]
  face_on <- function(wanted) {
    match(variable, replace(faces$variable, side != wanted, NA))
  }
  low <- face_on("low")
  high <- face_on("high")
  conditions <- list(
    variable = variable, lower = faces$cut[low], upper = faces$cut[high],
    margin = pmin(faces$margin[low], faces$margin[high], na.rm = TRUE),
    levels = vector("list", length(variable)),
    takes_missing = is.na(face_on("missing")),
    takes_observed = is.na(face_on("observed"))
  )
  n_levels <- lengths(schema$levels)
  by_levels <- faces$variable[side == "levels"]
  owner <- rep(seq_along(by_levels), n_levels[by_levels])
  conditions$levels[match(by_levels, variable)] <-
    lapply(split(faces$excluded == 0L, owner), which)
  is_cut <- !is.na(conditions$margin)
  for (i in which(schema$types[variable] == "ordered" & is_cut)) {
    codes <- seq_len(n_levels[variable[i]])
    is_out <- codes < conditions$lower[i] | codes >= conditions$upper[i]
    conditions$levels[[i]] <- codes[!is_out %in% TRUE]
  }
  conditions$is_bounded <- is_cut | variable %in% by_levels
  conditions
}

format_box <- function(faces, schema, digits) {
  conditions <- box_conditions(faces, schema)
  name <- schema$names[conditions$variable]
  text <- format_conditions(conditions, schema, digits)
  text <- ifelse(conditions$takes_missing,
                 paste0("(", text, " or ", name, " is missing)"), text)
  text <- ifelse(conditions$is_bounded, text, paste(name, "is not missing"))
  ifelse(conditions$takes_observed, text, paste(name, "is missing"))
}

#' @rdname print.coppice_prim
#' @export
summary.coppice_prim <- function(object, digits = 4L, ...) {
  digits <- check_count(digits, 1, 22)
  boxes <- check_prim(object)$boxes
  chosen <- object$trajectory[object$trajectory$chosen, ]
  boxes$total_support <- cumsum(boxes$support)
  boxes$total_mean <- cumsum(boxes$support * boxes$mean) / boxes$total_support
  boxes$cv_mean <- c(chosen$cv_mean, NA)
  boxes$se <- c(chosen$se, NA)
  boxes$rule <- c(vapply(object$faces, function(faces) {
    paste(format_box(faces, object$schema, digits), collapse = " and ")
  }, ""), "the rest")
  class(boxes) <- c("summary.coppice_prim", class(boxes))
  boxes
}

#' @rdname print.coppice_prim
#' @export
print.summary.coppice_prim <- function(x, digits = 4L, ...) {
  table <- as.data.frame(x)
  print(table[names(table) != "rule"], digits = digits, row.names = FALSE)
  writeLines(c("", sprintf("%d: %s", table$box, table$rule)))
  invisible(x)
}
