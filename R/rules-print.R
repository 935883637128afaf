#' @export
print.coppice_rules <- function(x, digits = 3L, ...) {
  unit <- intersect(c("node", "box"), names(x))[1L]
  if (is.na(unit) || nrow(x) == 0L ||
        !all(c("rule", "prediction", "n", "support") %in% names(x))) {
    return(NextMethod())
  }
  percent <- function(share) paste0(signif(100 * share, digits), "%")
  quality <- x[["accuracy"]] %||% x[["rmse"]] %||% NA
  remark <- if (is.factor(x$prediction)) {
    paste0(", ", percent(quality), " right")
  } else {
    paste0(", RMSE ", signif(quality, digits))
  }
  place <- ifelse(x[[unit]] == 0L, "no box", paste(unit, x[[unit]]))
  writeLines(paste0(
    rule_openings(x), rule_outcomes(x, digits), " (", place, ": ",
    count_of(x$n, "row"), ", ", percent(x$support), " of all",
    ifelse(is.na(quality), "", remark), ")."
  ))
  invisible(x)
}

rule_openings <- function(rules) {
  box <- rules[["box"]] %||% rep(1L, nrow(rules))
  ifelse(nzchar(rules$rule),
         paste0(ifelse(box > 1L, "Else if ", "If "), rules$rule, ",\n  then "),
         ifelse(rules$support < 1, "Otherwise, ", "Always, "))
}

rule_outcomes <- function(rules, digits) {
  response <- attr(rules, "response") %||% "the response"
  model <- rules[["model"]]
  if (is.matrix(rules$prediction)) {
    join_responses(rules$prediction, digits, " is about ", " and ")
  } else if (!is.factor(rules$prediction)) {
    model %||% paste(response, "is about",
                     format_apart(rules$prediction, digits))
  } else if (is.null(model)) {
    paste(response, "is", quote_labels(as.character(rules$prediction)))
  } else {
    paste(response, "follows", model)
  }
}
