# Gives an exception from the core the class of our other errors, and words that a user can act on.
abort_from_core <- function(exception) {
  if (inherits(exception, c("std::bad_alloc", "std::bad_array_new_length", "std::length_error"))) {
    abort("There is not enough memory for this. Use fewer rows, a smaller model or fewer threads.",
          class = "coppice_error_size")
  }
  if (inherits(exception, "std::system_error")) {
    abort("Could not start a thread (", conditionMessage(exception), "). Use fewer `threads`.",
          class = "coppice_error_size")
  }
  is_damage <- inherits(exception, c("Rcpp::exception", "coppice::ensemble::Damaged"))
  abort(conditionMessage(exception), class = if (is_damage) "coppice_error_model")
}

with_core_errors <- function(glue) {
  body(glue) <- call("withCallingHandlers", body(glue), "C++Error" = quote(abort_from_core))
  glue
}

# Rcpp writes these functions in RcppExports.R, which R reads before this file.
list2env(lapply(mget(ls(pattern = "^cpp_")), with_core_errors), environment())
