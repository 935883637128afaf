# A response that only a user's own functions can make sense of: see outcome.R and cart-user.R. A
# model of it predicts a number, but nothing here can say how good that is.

abort_opaque <- function(...) {
  abort_argument("fit", "has a response that only its own split functions can read, so its ",
                 "predictions cannot be judged here. `predict_by_cp()` gives held-out ones.")
}

read_opaque <- function(rows) {
  if (!is.atomic(rows$response)) abort_response(rows, "must be a vector or a matrix.")
  y <- if (is.character(rows$response)) factor(rows$response) else rows$response
  matrix(as.double(unclass(y)), NROW(rows$response))
}

opaque_outcome <- utils::modifyList(numbers_outcome, list(
  noun = "your own kind of response", task = "user's method",
  read = read_opaque,
  check = function(rows) NULL,
  strata = function(rows) rep(1L, rows$table$n_rows),
  values = function(rows) NULL,
  columns = function(scores, codes, rows) list(.fitted = c(scores)),
  predictions = abort_opaque,
  residuals = function(predictions) NULL
))
