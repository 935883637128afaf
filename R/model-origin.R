# What a model keeps so that it can be fitted again and can tell its training
# rows from others: the `name` of its function, the small `constants` that its
# call refers to, and a `checksum`.
model_origin <- function(input, call, name) {
  list(name = name, constants = call_constants(call, input$caller),
       checksum = input_checksum(input$table, input$response))
}

row_arguments <- c("formula", "data", "weights", "subset")

call_settings <- function(call) {
  arguments <- as.list(call)[-1L]
  others <- c(row_arguments, "x", "y", "threads", "distribute")
  arguments[!names(arguments) %in% others]
}

# Without these, a model from `lapply(cps, function(cp) cart(..., cp = cp))`
# would be fitted again with some other `cp`.
call_constants <- function(call, caller) {
  constants <- list()
  for (name in unique(unlist(lapply(call_settings(call), all.vars)))) {
    value <- tryCatch(list(eval(as.name(name), caller)),
                      error = function(e) NULL)
    if (length(value) > 0L && is_small_constant(value)) constants[name] <- value
  }
  constants
}

# Sums of some columns, which the order of the rows does not change.
input_checksum <- function(table, response) {
  total <- function(x) .colSums(x, length(x), 1L, na.rm = TRUE)
  columns <- table$columns[seq_len(min(8L, length(table$columns)))]
  c(table$n_rows, vapply(columns, total, 0, USE.NAMES = FALSE),
    if (is.numeric(response)) total(response),
    if (is.factor(response)) sum(tabulate(response)^2))
}

# A response that was text has no sum, so only the shared sums are compared.
has_checksum <- function(fit, table, response) {
  found <- input_checksum(table, response)
  known <- fit$origin$checksum
  shared <- seq_len(min(length(found), length(known)))
  all(mapply(function(a, b) isTRUE(all.equal(a, b, tolerance = 1e-13)),
             found[shared], known[shared]))
}
