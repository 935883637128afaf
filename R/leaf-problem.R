# What the fitting of alternating trees and of model trees shares.

most_iterations <- 10000L

# A number of boosting iterations, or the name of a way to choose it.
check_iterations <- function(iterations, ways) {
  if (is.character(iterations)) {
    check_choice(iterations, ways)
  } else {
    check_count(iterations, max = most_iterations)
  }
}

size_limits <- function(minsplit, minbucket, maxdepth) {
  # With counts, a number of rows may lie beyond the range of integers.
  list(minsplit = max(check_count(minsplit), minsplit),
       minbucket = max(check_count(minbucket), minbucket),
       maxdepth = check_count(maxdepth), way = core_scan_way())
}

# The response among only the classes that are present, for the core.
present_response <- function(y, present) {
  core_response(as_classes(match(unclass(y), present, 1L), levels(y)[present]))
}

# What the glue reads of the rows. `table` is fitted on, and `routed_table` is what predict() would
# see of the same rows: see fit_with_level_scores().
core_rows <- function(rows) {
  input <- list(table = rows$scored_table, routed_table = scored_table(rows$table, rows),
                counts = rows$counts)
  weights <- relative_weights(rows)
  if (is.null(weights)) {
    return(input)
  }
  has_weight <- weights > 0
  # C4.5 takes its thresholds from a column's values. A row without weight must not supply one, so
  # it gets the values of the heaviest row.
  if (!all(has_weight)) {
    stand_ins <- ifelse(has_weight, seq_along(weights), which.max(weights))
    input$table <- table_rows(input$table, stand_ins)
  }
  # Boosting multiplies weights by small numbers, and the product must not vanish.
  input$weights <- pmax(weights, 1e-100 * has_weight)
  if (!is.null(rows$weights)) input$relative <- input$weights / pmax(row_counts(rows), 1)
  input
}
